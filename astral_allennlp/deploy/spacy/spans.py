"""Finds an entity's span, and its score, from the offsets that are stored on a spaCy `Doc`."""

from bisect import bisect_left
from operator import itemgetter
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

#: Among the `attrs` of each span group that we make.
FORMAT_STAMP = {"astral_format_version": 1}


def find_score(span: "Span") -> float | None:
    """The score of the entity that has this span's place and label, if a tagger found one."""
    scores = []
    for group in span.doc.spans.values():
        if not FORMAT_STAMP.items() <= group.attrs.items():
            continue
        offsets = group.attrs["offsets"]
        first, last = (
            bisect_left(offsets, edge, key=itemgetter(0))
            for edge in (span.start_char, span.end_char)
        )
        for number in range(first, last):
            found = covering_span(span.doc, *offsets[number])
            if (found.start, found.end, found.label) == (span.start, span.end, span.label):
                scores.append(group.attrs["scores"][number])
    return max(scores, default=None)


def covering_span(doc: "Doc", start: int, end: int, label: str) -> "Span":
    """The whole tokens that cover these characters."""
    # There is always a span, because an entity begins and ends with a token's character.
    return cast("Span", doc.char_span(start, end, label, alignment_mode="expand"))
