"""The recipes that build the shipped models. They are not part of the package."""
