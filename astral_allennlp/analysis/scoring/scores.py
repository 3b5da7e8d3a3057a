"""Precision, recall and F1, over entities and over words."""

from collections.abc import Sequence
from dataclasses import dataclass

from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.counts import Counts
from astral_allennlp.analysis.scoring.intervals import Intervals, score_intervals
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.text.document import Span, outermost_like


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    gold: int
    intervals: Intervals


def score_entities(gold: Sequence[Span], predicted: Sequence[Span], bootstrap: Bootstrap) -> Score:
    """An entity is correct if its start, its end and its type all are."""
    units = bootstrap.count(gold, predicted)
    total = Counts.of(gold, predicted)
    intervals = score_intervals(units, bootstrap.resamples, bootstrap.seed)
    return Score(
        total.precision, total.recall, total.f1, total.correct, total.found, total.gold, intervals
    )


def tagged_words(transcript: Transcript, entities: Sequence[Span]) -> list[Span]:
    """Each word of each outermost entity, with its BIO tag: what the ASTRAL paper scores."""
    return [
        Span(
            transcript.starts[word], transcript.ends[word], ("I-" if index else "B-") + entity.label
        )
        for entity in outermost_like(transcript.entities, entities)
        for index, word in enumerate(transcript.words_of(entity))
    ]
