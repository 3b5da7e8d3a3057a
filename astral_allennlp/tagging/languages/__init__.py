"""Tells English from other languages, and gives each to a model that can read it."""
