"""Files that hold a list of records: JSON, JSON Lines, Parquet, and tables with a text a row.

These modules turn a file into `Record`s. The modules in `formats` then say what the keys mean.
"""
