"""All the measurements of one prediction file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from astral_allennlp.analysis.scoring.alignment import AlignedPrediction
from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.calibration import Calibration, calibration_error
from astral_allennlp.analysis.scoring.counts import INNER, OUTER, inner_spans
from astral_allennlp.analysis.scoring.mistakes import Kind, Mistake, find_mistakes
from astral_allennlp.analysis.scoring.scores import Score, score_entities, tagged_words
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.corpus.schemes import GROUPS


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
    nesting: Mapping[str, Score] = field(default_factory=dict)

    @property
    def macro_f1(self) -> float:
        return sum(score.f1 for score in self.types.values()) / max(len(self.types), 1)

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
    def score_types(*labels: str) -> Score:
        return score_entities(
            [entity for entity in gold.entities if entity.label in labels],
            [entity for entity in prediction.entities if entity.label in labels],
            bootstrap,
        )

    labels = sorted({entity.label for entity in [*gold.entities, *prediction.entities]})
    groups = {
        name: members
        for suffix, name in GROUPS.items()
        if (members := [label for label in labels if label.endswith(suffix)])
    }
    calibration = calibration_error(gold.entities, prediction.entities)
    warnings = []
    if calibration is None and any(entity.score is not None for entity in prediction.entities):
        warnings.append(
            f"{prediction.source}: not every entity has a score from 0 to 1, "
            "so calibration was not measured."
        )
    return Evaluation(
        prediction=prediction,
        bootstrap=bootstrap,
        overall=score_entities(gold.entities, prediction.entities, bootstrap),
        types={label: score_types(label) for label in labels},
        groups={name: score_types(*members) for name, members in groups.items()},
        per_word=score_entities(
            tagged_words(gold, gold.entities), tagged_words(gold, prediction.entities), bootstrap
        ),
        novelty=dict(_by_novelty(gold, prediction, train, bootstrap)) if train else {},
        mistakes=find_mistakes(gold.entities, prediction.entities),
        calibration=calibration,
        warnings=warnings,
        nesting=dict(_by_nesting(gold, prediction, bootstrap)) if gold.keeps_nested else {},
    )


def _by_nesting(
    gold: Transcript, prediction: AlignedPrediction, bootstrap: Bootstrap
) -> Iterable[tuple[str, Score]]:
    inner = inner_spans(gold.entities, prediction.entities)
    for name in OUTER, INNER:
        expected, found = (
            [entity for entity in each.entities if (entity in inner) == (name == INNER)]
            for each in (gold, prediction)
        )
        yield name, score_entities(expected, found, bootstrap)


def _by_novelty(
    gold: Transcript, prediction: AlignedPrediction, train: Transcript, bootstrap: Bootstrap
) -> Iterable[tuple[str, Score]]:
    known = {train.spelling(entity) for entity in train.entities}
    for name, seen in ("seen", True), ("unseen", False):
        entities = [entity for entity in gold.entities if (gold.spelling(entity) in known) == seen]
        yield name, score_entities(entities, prediction.entities, bootstrap)
