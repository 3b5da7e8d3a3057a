"""Word lists and regular expressions that find entities beside the model."""
