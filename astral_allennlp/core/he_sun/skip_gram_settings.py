"""The settings of pretraining, in a module of their own so that `astral --help` loads no NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SkipGram:
    """Its `repr` is part of the key of cached vectors, so renaming a field would discard them."""

    dim: int = 100
    epochs: int = 5
    #: A rarer unit gets no vector.
    min_count: int = 5
    #: Only this many of each kind get a vector, commonest first. A model's archive holds them all.
    most_units: int = 100_000
    #: Only one worker gives the same vectors every time.
    workers: int = 1
    seed: int = 1
