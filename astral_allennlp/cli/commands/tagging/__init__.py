"""The commands that tag text."""
