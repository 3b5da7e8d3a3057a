"""How vectors are pretrained. Apart from the work, so that `astral --help` loads no NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SkipGram:
    dim: int = 100
    epochs: int = 5
    #: A rarer unit gets no vector.
    min_count: int = 5
    #: Of each kind, the commonest this many get one. A model's archive holds them all.
    most_units: int = 100_000
    #: Only one worker gives the same vectors every time.
    workers: int = 1
    seed: int = 1
