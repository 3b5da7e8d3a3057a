"""Cuts a long text into passages of whole sentences, and tokenises very little of it to do so."""

import re
from collections.abc import Callable, Iterator

from astral_allennlp.text.document import Document

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_FIRST_WINDOW = 400


def find_passages(
    text: str, max_characters: int, tokenise: Callable[[str], Document]
) -> Iterator[tuple[int, int]]:
    """The (start, end) of each passage. Together they are the whole text.

    A text over `max_characters` is cut into passages of about half that, or a little more.

    >>> from astral_allennlp.text.tokeniser import Tokeniser
    >>> text = "Ana left Lima.\\n\\nShe went north.\\n\\nIt rained."
    >>> [text[start:end] for start, end in find_passages(text, 26, Tokeniser())]
    ['Ana left Lima.\\n\\n', 'She went north.\\n\\n', 'It rained.']
    """
    start = 0
    while start < len(text):
        end = len(text)
        if end - start > max_characters:
            middle = start + max_characters // 2
            gap = _BLANK_LINE.search(text, middle, start + max_characters)
            end = gap.end() if gap else _sentence_start_after(text, middle, tokenise)
        yield start, end
        start = end


def _sentence_start_after(text: str, position: int, tokenise: Callable[[str], Document]) -> int:
    """Where some sentence begins soon after `position`, or the text's length if none does."""
    size = _FIRST_WINDOW
    while True:
        sentences = tokenise(text[position : position + size]).sentences
        # The window begins and ends in the middle of a word, which can look like the end of a
        # sentence. So its first and its last break between sentences are not trusted.
        if len(sentences) > 3:
            return position + sentences[2].offsets[0][0]
        if position + size >= len(text):
            return len(text)
        size *= 2
