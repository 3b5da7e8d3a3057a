"""Finds the gold labels that models most confidently contradict, which are often mislabelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from astral_allennlp.analysis.scoring.calibration import probability
from astral_allennlp.analysis.scoring.evaluation import Evaluation
from astral_allennlp.analysis.scoring.mistakes import Mistake

# A type is rare if the gold file has it this often at most, or in at most this share of entities.
_RARE_COUNT, _RARE_SHARE = 2, 0.005


@dataclass(frozen=True)
class Dispute:
    mistake: Mistake
    #: Positions of the models that give this same answer.
    models: tuple[int, ...]
    #: The lowest score among the answer's entities, averaged over the models that give scores.
    confidence: float | None
    #: Whether the gold type is a rare one that no model ever gives, as a misspelt type is.
    is_stray: bool


def find_disputes(evaluations: Sequence[Evaluation]) -> list[Dispute]:
    """Stray types come first, then the mistakes that the most models share, then the surest.

    An answer without a score is evidence against a gold label only if several models give it. To
    find nothing is evidence only if they all do, and only for a type that they find elsewhere.
    """
    predicted = {entity.label for each in evaluations for entity in each.prediction.entities}
    rare = max(_RARE_COUNT, _RARE_SHARE * evaluations[0].overall.gold)
    strays = {label for label, score in evaluations[0].types.items() if score.gold <= rare}
    strays -= predicted
    answers: dict[Mistake, dict[int, Mistake]] = {}
    for model, evaluation in enumerate(evaluations):
        for mistake in evaluation.mistakes:
            answers.setdefault(mistake, {})[model] = mistake
    disputes = []
    for mistake, by_model in answers.items():
        scores = [score for own in by_model.values() if (score := _confidence(own)) is not None]
        is_stray = any(entity.label in strays for entity in mistake.gold)
        if mistake.predicted:
            is_disputed = bool(scores) or len(by_model) > 1
        else:
            is_disputed = (
                1 < len(by_model) == len(evaluations) and mistake.gold[0].label in predicted
            )
        if is_stray or is_disputed:
            confidence = fmean(scores) if scores else None
            disputes.append(Dispute(mistake, tuple(by_model), confidence, is_stray))
    return sorted(disputes, key=_rank)


def _rank(dispute: Dispute) -> tuple[bool, int, float, int]:
    return (
        not dispute.is_stray,
        -len(dispute.models),
        -(dispute.confidence or 0),
        dispute.mistake.start,
    )


def _confidence(mistake: Mistake) -> float | None:
    scores = [score for entity in mistake.predicted if (score := probability(entity)) is not None]
    return min(scores) if 0 < len(scores) == len(mistake.predicted) else None
