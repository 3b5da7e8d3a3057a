"""A document's n best taggings, from those of its sentences."""

import heapq
from collections.abc import Sequence
from typing import Any

from astral_allennlp.tagging.backend import Alternative


def best_combinations(
    sentences: Sequence[Sequence[Alternative]], n: int
) -> tuple[Alternative, ...]:
    """Sentences are tagged independently, so a beam of width `n` finds exactly the `n` best."""
    # Each entry is a log-probability, and a linked list of the choices so far with the last first.
    beam: list[tuple[float, Any]] = [(0.0, None)]
    for choices in sentences:
        extended = (
            (log_probability + choice.log_probability, (choice, earlier))
            for log_probability, earlier in beam
            for choice in choices
        )
        beam = heapq.nlargest(n, extended, key=lambda entry: entry[0])
    combinations = []
    for log_probability, earlier in beam:
        tags: list[str] = []
        while earlier:
            choice, earlier = earlier
            tags += reversed(choice.tags)
        combinations.append(Alternative(tuple(reversed(tags)), log_probability))
    return tuple(combinations)
