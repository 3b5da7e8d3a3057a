"""Measures calibration: whether entities with a score of 0.9 are right nine times in ten."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from more_itertools import map_reduce

from astral_allennlp.text.document import Span

BINS = 10


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    entities: int
    mean_score: float
    precision: float


@dataclass(frozen=True)
class Calibration:
    #: The gap between score and precision in each bin, weighted by the bin's share of entities.
    expected_calibration_error: float
    entities: int
    mean_score: float
    precision: float
    #: Only the bins that hold an entity.
    bins: Sequence[Bin]


def probability(entity: Span) -> float | None:
    """The entity's score, if it can be read as a probability."""
    # Rounding errors can put a probability slightly above 1.
    if entity.score is None or not 0 <= entity.score <= 1.001:
        return None
    return min(entity.score, 1.0)


def calibration_error(gold: Sequence[Span], predicted: Sequence[Span]) -> Calibration | None:
    """The expected calibration error, or None unless every predicted entity has a probability."""
    truth = set(gold)
    judged = [(p, each in truth) for each in predicted if (p := probability(each)) is not None]
    if not judged or len(judged) < len(predicted):
        return None
    binned = map_reduce(judged, lambda pair: min(int(pair[0] * BINS), BINS - 1))
    bins = [Bin(n / BINS, (n + 1) / BINS, *_summary(own)) for n, own in sorted(binned.items())]
    gaps = sum(each.entities * abs(each.mean_score - each.precision) for each in bins)
    return Calibration(gaps / len(judged), *_summary(judged), bins)


def _summary(entities: Sequence[tuple[float, bool]]) -> tuple[int, float, float]:
    """The count, mean score and precision of entities that are given as (score, is correct)."""
    scores, correct = zip(*entities, strict=True)
    return len(entities), fmean(scores), fmean(correct)
