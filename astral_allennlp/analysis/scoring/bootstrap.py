"""Chooses the units of a gold file that the bootstrap resamples, and counts entities in each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from astral_allennlp.analysis.scoring.counts import CONFIDENCE, MIN_UNITS, Counts
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.text.document import Span


@dataclass(frozen=True)
class Bootstrap:
    #: "documents", or "sentences" for a file that marks no documents.
    unit: str
    #: Where each unit starts in the gold transcript's text.
    starts: Sequence[int]
    resamples: int
    seed: int

    @classmethod
    def over(cls, gold: Transcript, resamples: int, seed: int = 0) -> "Bootstrap":
        if 1 < len(gold.document_starts) < len(gold.sentence_starts):
            return cls("documents", gold.document_starts, resamples, seed)
        return cls("sentences", gold.sentence_starts, resamples, seed)

    @property
    def units(self) -> int:
        return len(self.starts)

    @property
    def has_enough_units(self) -> bool:
        return self.units >= MIN_UNITS

    def count(self, gold: Iterable[Span], predicted: Iterable[Span]) -> list[Counts]:
        """The counts of each unit. An entity belongs to the unit in which it starts."""
        gold, predicted = set(gold), set(predicted)
        columns = []
        for entities in (gold, predicted, gold & predicted):
            units = np.searchsorted(self.starts, [entity.start for entity in entities], "right") - 1
            columns.append(np.bincount(units, minlength=self.units).tolist())
        return list(map(Counts, *columns))

    def to_json(self) -> dict[str, object]:
        return {
            "unit": self.unit,
            "units": self.units,
            "resamples": self.resamples,
            "seed": self.seed,
            "confidence": CONFIDENCE,
        }
