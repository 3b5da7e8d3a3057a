"""The commands that describe and export models, and clear the cache."""
