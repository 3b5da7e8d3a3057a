"""Takes names out of a record. Where it is in doubt, it takes out too much."""

from astral_allennlp.tagging.redaction.redactor import Redactor

__all__ = ["Redactor"]
