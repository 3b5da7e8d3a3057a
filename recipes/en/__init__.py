"""Builds `en`: download, read, retokenise, relabel, split, add layouts and cases, train, score."""
