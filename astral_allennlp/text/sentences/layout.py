"""Finds where layout ends a sentence: at paragraphs, lines, table cells and HTML blocks."""

import re
from collections.abc import Iterator
from itertools import groupby

from astral_allennlp.text.sentences.lines import read_lines
from astral_allennlp.text.sentences.wrapping import find_wrapped

_TAGS = re.compile(r"<[/!A-Za-z][^<>]*>(?:\s*<[/!A-Za-z][^<>]*>)*")
_BLOCK_TAG = re.compile(
    r"</?(?:address|article|aside|blockquote|body|br|button|caption|d[dlt]|div|figcaption|footer"
    r"|h[1-6r]|header|html|label|li|nav|[ou]l|option|p|pre|script|section|style|t[dhr]|table|title)"
    r"(?![^\s/>])",
    re.IGNORECASE,
)


def find_layout_breaks(text: str, line_breaks: str) -> Iterator[int]:
    """Character positions, in no order. The first word at or after each begins a sentence."""
    for is_blank, group in groupby(read_lines(text), key=lambda line: not line.content):
        lines = list(group)
        yield lines[0].start
        if line_breaks == "split":
            yield from (line.start for line in lines)
        elif line_breaks == "auto" and len(lines) > 1 and not is_blank:
            wrapped = zip(lines[1:], find_wrapped(lines), strict=True)
            yield from (line.start for line, is_wrapped in wrapped if not is_wrapped)
        for line in lines:
            yield from line.cell_starts
    for tags in _TAGS.finditer(text):
        if _BLOCK_TAG.search(tags[0]):
            yield from tags.span()
