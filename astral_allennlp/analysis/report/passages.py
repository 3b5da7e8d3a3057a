"""The text, entities and mistakes from which the report's script draws its lists."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from astral_allennlp.analysis.calibration import probability
from astral_allennlp.analysis.disputes import find_disputes
from astral_allennlp.analysis.evaluation import Evaluation
from astral_allennlp.analysis.mistakes import Cell, Mistake, Unpaired
from astral_allennlp.analysis.transcript import Transcript
from astral_allennlp.text.document import Span


def cell_key(cell: Cell, labels: Sequence[str]) -> str:
    """Names a cell of the confusion matrix in a way that no label can imitate."""
    return "/".join(
        side.value if isinstance(side, Unpaired) else str(labels.index(side)) for side in cell
    )


def browsable(
    gold: Transcript, evaluations: Sequence[Evaluation], labels: Sequence[str]
) -> dict[str, Any]:
    """Offsets count code points from the start of their passage."""
    predictions = [evaluation.prediction.entities for evaluation in evaluations]
    starts = _passage_starts(gold, [entity for entities in predictions for entity in entities])
    passages: list[dict[str, Any]] = [
        {
            "text": gold.text[start:end],
            "line": gold.lines[gold.word_at(start)],
            # The gold entities, then each model's.
            "layers": [[] for _ in range(1 + len(predictions))],
        }
        for start, end in zip(starts, [*starts[1:], len(gold.text)], strict=True)
    ]
    for layer, entities in enumerate([gold.entities, *predictions]):
        for entity in entities:
            passage = bisect_right(starts, entity.start) - 1
            origin, score = starts[passage], probability(entity)
            passages[passage]["layers"][layer].append(
                [entity.start - origin, entity.end - origin, labels.index(entity.label)]
                + ([] if score is None else [round(score, 4)])
            )

    def describe(mistake: Mistake) -> dict[str, Any]:
        passage = bisect_right(starts, mistake.start) - 1
        entities = mistake.gold + mistake.predicted
        return {
            "passage": passage,
            "start": mistake.start - starts[passage],
            "end": mistake.end - starts[passage],
            "line": gold.lines[gold.word_at(mistake.start)],
            "kind": mistake.kind.value,
            "types": sorted({labels.index(entity.label) for entity in entities}),
            "cells": [cell_key(cell, labels) for cell in mistake.cells],
        }

    mistakes = [evaluation.mistakes for evaluation in evaluations]
    return {
        "labels": labels,
        "passages": passages,
        "mistakes": [[describe(mistake) for mistake in own] for own in mistakes],
        "disputes": [
            {**describe(each.mistake), "models": each.models, "confidence": each.confidence}
            for each in find_disputes(mistakes)
        ],
    }


def _passage_starts(gold: Transcript, entities: Sequence[Span]) -> list[int]:
    """A passage is a gold sentence, joined to the next where a predicted entity runs over."""
    starts = gold.sentence_starts
    crossed = {
        sentence
        for entity in entities
        for sentence in range(
            bisect_right(starts, entity.start), bisect_right(starts, entity.end - 1)
        )
    }
    return [start for sentence, start in enumerate(starts) if sentence not in crossed]
