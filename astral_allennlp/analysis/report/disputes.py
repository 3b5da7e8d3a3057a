"""Finds the gold labels that models most confidently contradict, which are often mislabelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from astral_allennlp.analysis.scoring.calibration import probability
from astral_allennlp.analysis.scoring.mistakes import Mistake


@dataclass(frozen=True)
class Dispute:
    mistake: Mistake
    #: Positions of the models that give this same answer.
    models: tuple[int, ...]
    #: The lowest score among the answer's entities, averaged over the models that give scores.
    confidence: float | None


def find_disputes(mistakes_by_model: Sequence[Sequence[Mistake]]) -> list[Dispute]:
    """The mistakes that the most models share come first, then the most confident.

    Two kinds are left out: a missed entity, which has no score to rank it by, and an answer that
    only one model gives and without a score, which is no evidence against the gold label.
    """
    answers: dict[Mistake, dict[int, Mistake]] = {}
    for model, mistakes in enumerate(mistakes_by_model):
        for mistake in mistakes:
            if mistake.predicted:
                answers.setdefault(mistake, {})[model] = mistake
    disputes = []
    for mistake, by_model in answers.items():
        scores = [score for own in by_model.values() if (score := _confidence(own)) is not None]
        if scores or len(by_model) > 1:
            disputes.append(Dispute(mistake, tuple(by_model), fmean(scores) if scores else None))
    return sorted(
        disputes, key=lambda each: (-len(each.models), -(each.confidence or 0), each.mistake.start)
    )


def _confidence(mistake: Mistake) -> float | None:
    scores = [score for entity in mistake.predicted if (score := probability(entity)) is not None]
    return min(scores) if len(scores) == len(mistake.predicted) else None
