"""Everyday text of each kind that the templates teach, which no template wrote."""

from pathlib import Path

from recipes.en.grammar import read_groups, unmark
from recipes.en.words import TOKENISER
from recipes.scoring import Gold

#: The kind that has no entity, and so no F1.
NAMELESS = "lower-case prose with no names"

_TEXTS = Path(__file__).parent / "lists/held_out.txt"


def held_out_kinds(split: str) -> dict[str, list[Gold]]:
    """The texts of `dev` or `test`, by kind."""
    first = ("dev", "test").index(split)
    return {kind: list(map(_gold, texts[first::2])) for kind, texts in read_groups(_TEXTS).items()}


def _gold(marked: str) -> Gold:
    text, entities = unmark(marked)
    return Gold(text, tuple(entities), tuple(TOKENISER.find_words(text)), unknown=())
