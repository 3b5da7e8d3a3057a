"""The HTTP server that `astral serve` runs."""
