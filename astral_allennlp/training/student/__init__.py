"""`astral distill`: a fast student, trained on a teacher's labels. Start at `distillation`."""
