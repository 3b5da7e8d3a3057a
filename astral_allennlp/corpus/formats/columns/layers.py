"""Tells layers of nested entities from other files that have several columns of tags."""

from collections.abc import Sequence

from astral_allennlp.corpus import schemes
from astral_allennlp.corpus.parsing.tagged import normalise_tag, prefix_first
from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.text.nesting import layers


def are_layers(columns: Sequence[Sequence[str]]) -> bool:
    """Whether the later columns hold entities that nest with those of the first.

    A prediction beside its gold tags mostly repeats their spans, and so does a column of finer
    types. A layer of nested entities overlaps them without repeating them. It may also give a few
    of them a second type, as a team that is named after its city has.
    """
    first, *later = map(_spans, columns)
    inner = [span for spans in later for span in spans]
    if not inner:
        # With just two columns, this may be a tagger that found nothing.
        return len(later) > 1
    covered = {position for span in first for position in range(span.start, span.end)}
    extents = {(span.start, span.end) for span in first}
    nesting = sum(
        (span.start, span.end) not in extents
        and not covered.isdisjoint(range(span.start, span.end))
        for span in inner
    )
    repeated = len(set(first).intersection(inner))
    retyped = sum((span.start, span.end) in extents for span in inner) - repeated
    if 2 * retyped < len(first) and retyped <= 9 * nesting:
        nesting += retyped
    return 2 * nesting > len(inner) and 10 * repeated <= len(inner)


def may_be_layers(columns: Sequence[Sequence[str]]) -> bool:
    """False only if a later column repeats most of the first's extents, as a prediction does."""
    first, *later = ({(span.start, span.end) for span in _spans(column)} for column in columns)
    return all(2 * len(first & extents) <= len(first) for extents in later)


def nested_layers(sentence: Sentence, scheme: str) -> list[list[str]]:
    """The sentence's nested entities as rows of tags, from the outer layers inward."""
    return [schemes.encode(layer, len(sentence.words), scheme) for layer in layers(sentence)[1:]]


def _spans(column: Sequence[str]) -> tuple[Span, ...]:
    tags = {cell: normalise_tag(prefix_first(cell)) or schemes.OUTSIDE for cell in set(column)}
    return schemes.decode(map(tags.__getitem__, column))
