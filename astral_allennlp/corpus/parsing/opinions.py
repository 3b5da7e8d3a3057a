"""Joins several sets of labels for one text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.text.document import Span


def after_another_pass(earlier: Sequence[Span], later: Sequence[Span]) -> list[Span]:
    """A pass for other types adds to the earlier one. One that shares a type replaces it."""
    if not _labels(earlier).isdisjoint(_labels(later)):
        return list(later)
    retyped = {(span.start, span.end) for span in later}
    return [*(span for span in earlier if (span.start, span.end) not in retyped), *later]


def by_several_people(opinions: Sequence[Sequence[Span]]) -> list[Span]:
    """Every span, but as unknown where someone else has overlapping ones in its place."""

    def is_contested(span: Span, own: Sequence[Span]) -> bool:
        rivals = (r for other in opinions if span not in other for r in other if r not in own)
        return any(rival.start < span.end and span.start < rival.end for rival in rivals)

    spans = (
        replace(s, label=UNKNOWN) if is_contested(s, own) else s for own in opinions for s in own
    )
    return list(dict.fromkeys(spans))


def _labels(spans: Iterable[Span]) -> set[str]:
    return {span.label for span in spans}
