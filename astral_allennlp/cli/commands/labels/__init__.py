"""The commands that prepare labelled data."""
