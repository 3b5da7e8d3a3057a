"""All the measurements of one prediction file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from astral_allennlp.analysis.scoring.alignment import AlignedPrediction
from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.calibration import Calibration, calibration_error
from astral_allennlp.analysis.scoring.counts import INNER, OUTER, Counts, inner_spans
from astral_allennlp.analysis.scoring.intervals import Intervals, score_intervals
from astral_allennlp.analysis.scoring.mistakes import Kind, Mistake, find_mistakes
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.corpus.schemes import GROUPS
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

    @classmethod
    def of(cls, gold: Sequence[Span], predicted: Sequence[Span], bootstrap: Bootstrap) -> "Score":
        """An entity is correct if its start, its end and its type all are."""
        units, total = bootstrap.count(gold, predicted), Counts.of(gold, predicted)
        intervals = score_intervals(units, bootstrap.resamples, bootstrap.seed)
        counts = total.correct, total.found, total.gold
        return cls(total.precision, total.recall, total.f1, *counts, intervals)


@dataclass(frozen=True)
class Evaluation:
    prediction: AlignedPrediction
    bootstrap: Bootstrap
    overall: Score
    types: Mapping[str, Score]
    groups: Mapping[str, Score]
    per_word: Score
    #: Given a training file, the scores on gold entities that are "seen" and "unseen" in it. Only
    #: their recall means anything.
    novelty: Mapping[str, Score]
    mistakes: Sequence[Mistake]
    calibration: Calibration | None
    warnings: Sequence[str]
    #: If nested entities were scored, the scores of the `outer` and the `inner` ones.
    nesting: Mapping[str, Score]

    @property
    def macro_f1(self) -> float:
        return sum(score.f1 for score in self.types.values()) / max(len(self.types), 1)

    @property
    def shares_no_type(self) -> bool:
        """Whether there are predicted entities, and none has a type of the gold file."""
        has_both = (score.gold and score.predicted for score in self.types.values())
        return bool(self.overall.predicted) and not any(has_both)

    @property
    def mistake_counts(self) -> dict[Kind, int]:
        kinds = [mistake.kind for mistake in self.mistakes]
        return {kind: kinds.count(kind) for kind in Kind}

    def to_json(self) -> dict[str, Any]:
        recalls = {
            name: {
                "recall": score.recall,
                "interval": score.intervals.recall,
                "correct": score.correct,
                "gold": score.gold,
            }
            for name, score in self.novelty.items()
        }
        return {
            **asdict(self.overall),
            "types": {label: asdict(score) for label, score in self.types.items()},
            "macro_f1": self.macro_f1,
            "set_apart": dict(self.prediction.set_apart),
            "groups": {name: asdict(score) for name, score in self.groups.items()},
            **{name: asdict(score) for name, score in self.nesting.items()},
            "per_word": asdict(self.per_word),
            "seen": recalls.get("seen"),
            "unseen": recalls.get("unseen"),
            "errors": {kind.value: count for kind, count in self.mistake_counts.items()},
            "calibration": asdict(self.calibration) if self.calibration else None,
            "bootstrap": self.bootstrap.to_json(),
        }


def evaluate(
    gold: Transcript,
    prediction: AlignedPrediction,
    bootstrap: Bootstrap,
    train: Transcript | None = None,
) -> Evaluation:
    expected, found = gold.entities, prediction.entities

    def score_where(wanted: Callable[[Span], bool]) -> Score:
        return Score.of(list(filter(wanted, expected)), list(filter(wanted, found)), bootstrap)

    def score_types(*labels: str) -> Score:
        return score_where(lambda entity: entity.label in labels)

    labels = sorted({entity.label for entity in [*expected, *found]})
    groups = {
        name: score_types(*members)
        for suffix, name in GROUPS.items()
        if (members := [label for label in labels if label.endswith(suffix)])
    }
    nesting, novelty, warnings = {}, {}, []
    if gold.keeps_nested:
        inner = inner_spans(expected, found)
        nesting[OUTER] = score_where(lambda entity: entity not in inner)
        nesting[INNER] = score_where(lambda entity: entity in inner)
    if train:
        known = {train.spelling(entity) for entity in train.entities}
        for name, seen in ("seen", True), ("unseen", False):
            entities = [entity for entity in expected if (gold.spelling(entity) in known) == seen]
            novelty[name] = Score.of(entities, found, bootstrap)
    calibration = calibration_error(expected, found)
    if calibration is None and any(entity.score is not None for entity in found):
        warnings.append(
            f"{prediction.source}: not every entity has a score from 0 to 1, "
            "so calibration was not measured."
        )
    return Evaluation(
        prediction=prediction,
        bootstrap=bootstrap,
        overall=Score.of(expected, found, bootstrap),
        types={label: score_types(label) for label in labels},
        groups=groups,
        per_word=Score.of(_tagged_words(gold, expected), _tagged_words(gold, found), bootstrap),
        novelty=novelty,
        mistakes=find_mistakes(expected, found),
        calibration=calibration,
        warnings=warnings,
        nesting=nesting,
    )


def _tagged_words(gold: Transcript, entities: Sequence[Span]) -> list[Span]:
    """Each word of each outermost entity, with its BIO tag: what the ASTRAL paper scores."""
    return [
        Span(gold.starts[word], gold.ends[word], ("I-" if index else "B-") + entity.label)
        for entity in outermost_like(gold.entities, entities)
        for index, word in enumerate(gold.words_of(entity))
    ]
