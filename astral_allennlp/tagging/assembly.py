"""Builds a `TaggedText` from a document and what was found in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from math import exp

from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.sources.records import moved_aside
from astral_allennlp.tagging.backend import Alternative
from astral_allennlp.tagging.results import Candidate, Entity, TaggedText
from astral_allennlp.text.document import Document, Span, split_nested

_DIGITS = 4
_ALWAYS_WRITTEN = ("text", "words", "tags", "entities", "error")


def model_entities(document: Document, spans: Iterable[Iterable[Span]]) -> list[Entity]:
    """The entities for each sentence's spans of words."""
    entities, before = [], 0
    for sentence, found in zip(document.sentences, spans, strict=True):
        for span in found:
            start, end = sentence.extent(span)
            words = before + span.start, before + span.end
            score = round(span.score or 0.0, _DIGITS)
            entities.append(Entity(document.text[start:end], span.label, start, end, *words, score))
        before += len(sentence.words)
    return entities


def character_entities(document: Document, spans: Iterable[Span]) -> list[Entity]:
    """The entities for spans of characters. One that cuts a word is counted as in that word."""
    offsets = document.offsets
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    return [
        Entity(
            document.text[span.start : span.end],
            span.label,
            span.start,
            span.end,
            token_start=bisect_right(ends, span.start),
            token_end=bisect_left(starts, span.end),
            score=round(span.score or 0.0, _DIGITS),
        )
        for span in spans
    ]


def assemble(
    document: Document,
    entities: Sequence[Entity],
    labels: tuple[str, ...],
    probabilities: Iterable[Mapping[str, float]] | None = None,
    n_best: Iterable[Alternative] | None = None,
) -> TaggedText:
    words = tuple(document.words)
    extras = {"probabilities": probabilities, "n_best": n_best}
    written = {*_ALWAYS_WRITTEN, *(name for name, extra in extras.items() if extra is not None)}
    return TaggedText(
        text=document.text,
        entities=tuple(entities),
        words=words,
        tags=_bio_tags(entities, len(words)),
        probabilities=None if probabilities is None else tuple(map(_rounded, probabilities)),
        n_best=None if n_best is None else tuple(map(_candidate, n_best)),
        fields=moved_aside(document.fields, written),
        _labels=labels,
    )


def outermost(entities: Sequence[Entity]) -> Sequence[Entity]:
    """The entities that are inside no other, which tags can encode. Give them in reading order."""
    if all(first.end <= second.start for first, second in pairwise(entities)):
        return entities
    return without_overlaps(entities, lambda e: Span(e.token_start, e.token_end, e.label))


def without_overlaps(entities: Iterable[Entity], extent: Callable[[Entity], Span]) -> list[Entity]:
    """Of two entities whose extents overlap, keeps the longer, or else the one given first."""
    by_extent: dict[Span, Entity] = {}
    for entity in entities:
        by_extent.setdefault(extent(entity), entity)
    return [by_extent[span] for span in split_nested(by_extent)[0]]


def _bio_tags(entities: Sequence[Entity], length: int) -> tuple[str, ...]:
    tags = [OUTSIDE] * length
    for entity in outermost(entities):
        # Two matches of a regex can share a word, and its one tag goes to the first.
        free = [i for i in range(entity.token_start, entity.token_end) if tags[i] == OUTSIDE]
        for position in free:
            tags[position] = f"{'B' if position == free[0] else 'I'}-{entity.label}"
    return tuple(tags)


def _rounded(probabilities: Mapping[str, float]) -> dict[str, float]:
    return {label: round(probability, _DIGITS) for label, probability in probabilities.items()}


def _candidate(alternative: Alternative) -> Candidate:
    log_probability = alternative.log_probability
    score = round(exp(log_probability), _DIGITS)
    return Candidate(alternative.tags, score, round(log_probability, _DIGITS))
