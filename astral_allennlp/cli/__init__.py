"""The `astral` command, and our changes to the `allennlp` command."""
