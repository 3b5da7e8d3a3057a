"""Pretrained vectors of words and of Chinese units: learning them, and their files."""
