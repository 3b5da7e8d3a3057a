"""Merges mentions into names across documents, and writes the index of them. It needs no torch."""
