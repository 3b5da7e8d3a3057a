"""How a threshold on the scores trades recall for precision."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from astral_allennlp.text.document import Span


@dataclass(frozen=True)
class CurvePoint:
    """The scores of the entities that score at least `threshold`."""

    threshold: float
    precision: float
    recall: float


def precision_recall_curve(gold: Sequence[Span], predicted: Sequence[Span]) -> list[CurvePoint]:
    """A point for each distinct score, from the highest.

    It is empty unless every entity has a score, and some are correct.
    """
    truth = set(gold)
    scored = [(entity.score, entity in truth) for entity in predicted if entity.score is not None]
    if truth.isdisjoint(predicted) or len(scored) < len(predicted):
        return []
    curve, found, correct = [], 0, 0
    for score, ties in groupby(sorted(scored, reverse=True), key=lambda pair: pair[0]):
        for _, is_correct in ties:
            found, correct = found + 1, correct + is_correct
        curve.append(CurvePoint(score, correct / found, correct / len(truth)))
    return curve
