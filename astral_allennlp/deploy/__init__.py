"""A folder for each place that a model runs, and `export` for machines with no network."""
