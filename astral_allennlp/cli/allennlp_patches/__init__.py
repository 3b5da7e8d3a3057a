"""What we change in the `allennlp` command, which offers no hook for any of it."""
