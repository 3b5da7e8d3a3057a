"""Labelled files that hold a list of records: JSON, Parquet, and tables with a text a row.

The `from_…` modules make `FileRecord`s. The modules in `formats` then say what the keys mean.
"""
