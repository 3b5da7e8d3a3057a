"""Letter case: the five features of ASTRAL's eq. 3, and a cure for headlines."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

FLAGS = ("all-lower", "upper-first", "upper-not-first", "numeric", "no-alpha-num")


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


def restore_case(sentences: Sequence[Sequence[str]]) -> list[str]:
    """A document's words, with its all-capital sentences in ordinary case.

    A cased encoder breaks capitals into fragments. So each word takes the form that it most often
    has in the other sentences, or else a capital first letter only.
    """
    shouted = ["".join(words).isupper() for words in sentences]
    forms = Counter(
        word for words, loud in zip(sentences, shouted, strict=True) if not loud for word in words
    )
    usual = {word.upper(): word for word, _ in reversed(forms.most_common())}
    return [
        usual.get(word, word.title() if word[:1].isalpha() else word.lower()) if loud else word
        for words, loud in zip(sentences, shouted, strict=True)
        for word in words
    ]
