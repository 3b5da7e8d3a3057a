"""What we change in AllenNLP's training, where it offers no hook."""
