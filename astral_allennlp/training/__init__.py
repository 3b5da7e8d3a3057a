"""A training run: starting it, recovering it, and sharing it among processes."""
