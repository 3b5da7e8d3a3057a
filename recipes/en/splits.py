"""Holds out some of each corpus's documents."""

import random
from collections.abc import Sequence

from recipes.en.words import Passage, count_words

#: For each held-out split, its share of a corpus's words and a cap on them.
_HELD_OUT = {"test": (0.10, 6000), "dev": (0.05, 4000)}


def split(documents: Sequence[Sequence[Passage]]) -> dict[str, list[Passage]]:
    """The passages of `train`, `dev` and `test`. A document's passages all go to one of them."""
    remaining = random.Random(0).sample(documents, len(documents))
    total = sum(count_words(passage) for document in documents for passage in document)
    splits = {}
    for name, (share, cap) in _HELD_OUT.items():
        held_out: list[Passage] = []
        while sum(map(count_words, held_out)) < min(share * total, cap):
            held_out += remaining.pop()
        splits[name] = held_out
    return {"train": [passage for document in remaining for passage in document], **splits}
