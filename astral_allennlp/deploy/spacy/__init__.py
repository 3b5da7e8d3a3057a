"""The `astral` component of a spaCy pipeline. Start at `component`."""
