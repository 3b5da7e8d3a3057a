"""Letter case: the five features of ASTRAL's eq. 3, and ordinary case for all-capital headlines."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from astral_allennlp.text.abbreviations import is_acronym

FLAGS = ("all-lower", "upper-first", "upper-not-first", "numeric", "no-alpha-num")

_JOINER = re.compile("([-/])")


def casing_flags(word: str) -> tuple[bool, ...]:
    """One truth value for each of `FLAGS`. They are independent: `McCoy` has two."""
    return (
        word.islower(),
        word[:1].istitle(),
        any(map(str.isupper, word[1:])),
        any(map(str.isnumeric, word)) and not any(c.isalpha() and not c.isnumeric() for c in word),
        not any(map(str.isalnum, word)),
    )


@lru_cache(maxsize=50_000)
def casing_bits(word: str) -> int:
    """The flags as one number. Its top bit is set, since stock models read a zero as padding."""
    return sum(flag << bit for bit, flag in enumerate((*casing_flags(word), True)))


def title_case(word: str) -> str:
    """The word as a headline in title case has it. Short words, such as `of`, stay as they are."""
    return word.capitalize() if word.islower() and word.isalpha() and len(word) > 3 else word


def restore_case(sentences: Sequence[Sequence[str]]) -> list[str]:
    """A document's words, with its all-capital sentences in ordinary case.

    A cased encoder breaks capitals into fragments. So acronyms stay as they are, and any other word
    takes the form that it most often has in the other sentences, or else a capital first letter.

    >>> restore_case([["US", "BEATS", "PERU"], ["It", "beats", "us"]])
    ['US', 'beats', 'Peru', 'It', 'beats', 'us']
    """
    in_capitals = ["".join(words).isupper() for words in sentences]
    marked = list(zip(sentences, in_capitals, strict=True))
    forms = Counter(word for words, capitals in marked if not capitals for word in words)
    usual = {word.upper(): word for word, _ in reversed(forms.most_common())}
    return [
        _ordinary_case(word, usual.get(word)) if capitals else word
        for words, capitals in marked
        for word in words
    ]


def _ordinary_case(word: str, usual: str | None) -> str:
    # `us` elsewhere says nothing about `US`, but `Ng` or `PhD` shows how that word is written.
    if usual is not None and not (usual.islower() and is_acronym(word)):
        return usual
    if not word[:1].isalpha():
        return word.lower()
    parts = _JOINER.split(word)
    return "".join(part if is_acronym(part) else part.title() for part in parts)
