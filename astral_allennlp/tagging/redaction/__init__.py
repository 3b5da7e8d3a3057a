"""Takes names out of a record. Where it is in doubt, it takes out too much."""
