"""Learning from few labels: a start model, cross-validation, self-training and learning curves."""
