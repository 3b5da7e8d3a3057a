"""Which words were written with no space between them, so that an encoder can read them so."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from astral_allennlp.text.words import UNSPACED

_UNSPACED = rf"{UNSPACED}\u3001-\u303f・，！？：；（）"
# A word's last letter, a space that ordinary writing would not have, and the next word.
_NEEDLESS_SPACE = regex.compile(
    rf"[{_UNSPACED}(\[¿¡] .*|. (?:[{_UNSPACED}].*|[.,;:!?)\]%،؛؟।]+|n?['’]\p{{Ll}}+)"
)


def find_attached(words: Sequence[str], offsets: Sequence[tuple[int, int]]) -> list[bool]:
    """For each word of a sentence, whether it follows the one before it with no space.

    If the `offsets` part every two words, the sentence came as a list of words, and this guesses.

    >>> find_attached(["서울", "에", "가요"], [(0, 2), (2, 3), (4, 6)])
    [False, True, False]
    >>> find_attached(["北京", "大学", ",", "or", "PKU"], [])
    [False, True, True, False, False]
    """
    attached = [end == start for (_, end), (start, _) in pairwise(offsets)]
    if not any(attached):
        attached = [bool(_NEEDLESS_SPACE.fullmatch(f"{a[-1]} {b}")) for a, b in pairwise(words)]
    return [False, *attached][: len(words)]
