"""The commands that show how good a model is."""
