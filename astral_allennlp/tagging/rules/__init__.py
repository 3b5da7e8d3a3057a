"""Word lists and regular expressions that find entities beside the model."""

from astral_allennlp.tagging.rules.matching import Rules

__all__ = ["Rules"]
