"""A batched linear chain: partition function, marginals and best paths, under tag constraints."""

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.types import Transitions

__all__ = ["Chain", "Transitions"]
