"""The data from which the report's script draws its lists: the text, entities and mistakes."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from astral_allennlp.analysis.report.disputes import find_disputes
from astral_allennlp.analysis.scoring.calibration import probability
from astral_allennlp.analysis.scoring.evaluation import Evaluation
from astral_allennlp.analysis.scoring.mistakes import Cell, Mistake, Unpaired
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.text.direction import direction_marks, is_right_to_left
from astral_allennlp.text.document import Span


def cell_key(cell: Cell, labels: Sequence[str]) -> str:
    """Names a cell of the confusion matrix by its labels' positions, which cannot clash."""
    return "/".join(
        side.value if isinstance(side, Unpaired) else str(labels.index(side)) for side in cell
    )


def script_data(
    gold: Transcript, evaluations: Sequence[Evaluation], labels: Sequence[str]
) -> dict[str, Any]:
    """Offsets count code points from the start of their passage."""
    predictions = [evaluation.prediction.entities for evaluation in evaluations]
    starts = _passage_starts(gold, [entity for entities in predictions for entity in entities])
    # Each passage has a layer of the gold entities, then one of each model's.
    layers: list[list[list[Span]]] = [[[] for _ in range(1 + len(predictions))] for _ in starts]
    for layer, entities in enumerate([gold.entities, *predictions]):
        for entity in entities:
            passage = bisect_right(starts, entity.start) - 1
            origin = starts[passage]
            moved = replace(entity, start=entity.start - origin, end=entity.end - origin)
            layers[passage][layer].append(moved)
    passages = [
        _passage(gold.text[start:end], gold.lines[gold.word_at(start)], its_layers, labels)
        for (start, end), its_layers in zip(
            pairwise([*starts, len(gold.text)]), layers, strict=True
        )
    ]

    def describe(mistake: Mistake) -> dict[str, Any]:
        passage = bisect_right(starts, mistake.start) - 1
        entities = mistake.gold + mistake.predicted
        return {
            "passage": passage,
            "start": mistake.start - starts[passage],
            "end": mistake.end - starts[passage],
            "entities": [
                [each.start - starts[passage], each.end - starts[passage], labels.index(each.label)]
                for each in entities
            ],
            "line": gold.lines[gold.word_at(mistake.start)],
            "kind": mistake.kind.value,
            "types": sorted({labels.index(entity.label) for entity in entities}),
            "cells": [cell_key(cell, labels) for cell in mistake.cells],
        }

    return {
        "labels": labels,
        "passages": passages,
        "mistakes": [[describe(mistake) for mistake in each.mistakes] for each in evaluations],
        "disputes": [
            {
                **describe(each.mistake),
                "models": each.models,
                "confidence": each.confidence,
                "stray": each.is_stray,
            }
            for each in find_disputes(evaluations)
        ],
    }


def _passage(
    text: str, line: int | None, layers: Sequence[Sequence[Span]], labels: Sequence[str]
) -> dict[str, Any]:
    ends = sorted({entity.end for layer in layers for entity in layer})
    marks = dict(zip(ends, direction_marks(text, ends), strict=True))

    def describe(entity: Span) -> list[Any]:
        score = probability(entity)
        rounded = None if score is None else round(score, 4)
        return [entity.start, entity.end, labels.index(entity.label), rounded, marks[entity.end]]

    return {
        "text": text,
        "line": line,
        "direction": "rtl" if is_right_to_left(text) else "ltr",
        "layers": [list(map(describe, layer)) for layer in layers],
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
