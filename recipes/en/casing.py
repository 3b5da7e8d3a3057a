"""Copies of training text in other letter cases, so that names are found without capitals."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from astral_allennlp.text.casing import title_case
from astral_allennlp.text.document import Sentence
from recipes.en.words import retokenise
from recipes.passages import Passage

#: The shares of short sentences that are copied as headlines: In Title Case, and IN CAPITALS.
_TITLE_CASE_SHARE, _CAPITALS_SHARE = 0.04, 0.1
_MAX_HEADLINE_WORDS = 20


def recased_copies(passages: Sequence[Passage], lower_case_share: float) -> Iterator[Passage]:
    """That share of the passages in lower case, and some short sentences as headlines."""
    for passage in passages:
        if _draw(passage[0]) < lower_case_share:
            yield tuple(retokenise(_recase(sentence, str.lower)) for sentence in passage)
        for sentence in passage:
            if len(sentence.words) > _MAX_HEADLINE_WORDS:
                continue
            if (draw := 1 - _draw(sentence)) < _TITLE_CASE_SHARE:
                yield (_recase(sentence, title_case),)
            elif draw < _TITLE_CASE_SHARE + _CAPITALS_SHARE:
                yield (_recase(sentence, str.upper),)


def _draw(sentence: Sentence) -> float:
    """From 0 to 1. It depends on the text alone, so other changes keep cached features valid."""
    return zlib.crc32("".join(sentence.words).encode()) / 2**32


def _recase(sentence: Sentence, change: Callable[[str], str]) -> Sentence:
    return replace(sentence, words=tuple(map(change, sentence.words)))
