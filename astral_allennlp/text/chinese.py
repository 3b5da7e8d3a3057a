"""The units that He and Sun embed: characters, characters with their position, and bigrams."""

import unicodedata
import warnings
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from astral_allennlp.errors import import_extra

#: `positional` is a character with its `positions` tag. Bigrams are C₀C₁; skip bigrams, C₋₁C₁.
#: A word class is a position tag with the part of speech that Jieba's dictionary gives the word.
PRETRAINED_UNITS = ("positional", "characters", "bigrams")
UNITS = (*PRETRAINED_UNITS, "skip_bigrams", "positions", "word_classes")

# What lies beyond a sentence's ends.
_EDGE = "<>"
# Jieba's time is quadratic in a run of characters that its dictionary lacks.
_MAX_RUN_LENGTH = 2000


def positions(characters: Sequence[str]) -> str:
    """Each character's place in its Jieba word: B(egin), M(iddle), E(nd) or S(ingle)."""
    return "".join(map(_places, _words(characters)))


def units(characters: Sequence[str], kind: str) -> list[str]:
    """One unit of that kind for each character. No unit has whitespace in it."""
    if kind == "positions":
        return list(positions(characters))
    if kind == "word_classes":
        classes = _word_classes()
        return [p + classes.get(word, "?") for word in _words(characters) for p in _places(word)]
    folded = list(map(_fold, characters))
    if kind == "positional":
        return list(map(str.__add__, folded, positions(characters)))
    if kind == "bigrams":
        return list(map(str.__add__, folded, [*folded[1:], _EDGE]))
    if kind == "skip_bigrams":
        return list(map(str.__add__, [_EDGE, *folded][:-1], [*folded[1:], _EDGE]))
    return folded


@lru_cache(maxsize=1 << 16)
def _fold(character: str) -> str:
    """Full-width and half-width forms are one unit, and so are both cases, and all digits."""
    folded = "".join(unicodedata.normalize("NFKC", character).lower().split())
    return "0" if folded.isdecimal() else folded or "_"


def _places(word: str) -> str:
    return "S" if len(word) == 1 else f"B{'M' * (len(word) - 2)}E"


def _words(characters: Sequence[str]) -> tuple[str, ...]:
    # A token of several code points, such as an emoji, must still count as one.
    return _cut("".join(character[:1] or " " for character in characters))


@lru_cache(maxsize=1 << 12)
def _cut(text: str) -> tuple[str, ...]:
    runs = (text[start : start + _MAX_RUN_LENGTH] for start in range(0, len(text), _MAX_RUN_LENGTH))
    return tuple(word for run in runs for word in _segmenter().cut(run))


@cache
def _word_classes() -> dict[str, str]:
    with _segmenter().get_dict_file() as file:
        entries = map(str.split, file.read().decode().splitlines())
    return {word: word_class for word, _, word_class in entries}


@cache
def _segmenter() -> Any:
    """Our own, so that words a program adds to Jieba's shared one cannot change a model's input."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its source has bad escapes and imports pkg_resources
        segmenter = import_extra("jieba", "chinese").Tokenizer()
        # `initialize` would log, and unmarshal a cache from the world-writable temporary folder.
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
