"""Files that are read a record at a time, so that they may be of any size."""
