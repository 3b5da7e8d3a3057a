"""From a text to its entities, over any backend. Start at `tagger`. No torch."""
