"""Word features from a frozen pretrained transformer, and their cache."""
