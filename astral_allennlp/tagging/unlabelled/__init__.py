"""The text that a command is given to tag: all of it as a stream, or a sample of it."""
