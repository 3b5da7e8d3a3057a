"""Finds where sentences end, by punctuation and by layout."""
