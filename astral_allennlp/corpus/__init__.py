"""Labelled files: their formats, tag schemes and splits, and the records to tag. No torch."""
