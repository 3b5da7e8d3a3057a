"""Keeps training's seeds from reaching the program around it."""

import random
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def keeping_random_state() -> Iterator[None]:
    """Leaves the generators of Python, NumPy and torch as they were."""
    import numpy
    import torch

    python_state, numpy_state = random.getstate(), numpy.random.get_state()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(python_state)
        numpy.random.set_state(numpy_state)
