"""The bootstrap: how much a score moves when a test set's documents are drawn again at random."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from astral_allennlp.analysis.scoring.counts import MIN_UNITS, Counts, Interval
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.text.document import Span

CONFIDENCE = 0.95
RESAMPLES = 10_000
# Bounds the memory that resampling takes.
_RESAMPLES_PER_BATCH = 500


@dataclass(frozen=True)
class Bootstrap:
    """How a gold file is resampled: in which units, how many times and with which seed."""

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
        settings = {"resamples": self.resamples, "seed": self.seed, "confidence": CONFIDENCE}
        return {"unit": self.unit, "units": self.units, **settings}


def resample(table: np.ndarray, resamples: int = RESAMPLES, seed: int = 0) -> np.ndarray:
    """Draws the table's rows with replacement, and sums each draw. (units, …) to (resamples, …)"""
    # Most units share the same few counts, so it is much faster to draw how often each distinct
    # row comes up than to draw the units one by one.
    _, first, repeats = np.unique(table, axis=0, return_index=True, return_counts=True)
    # The rows keep their own order, so that the draws do not depend on the order of the columns.
    rows, shares = table[np.sort(first)].astype(float), repeats[np.argsort(first)] / len(table)
    generator = np.random.default_rng(seed)
    sizes = np.diff([*range(0, resamples, _RESAMPLES_PER_BATCH), resamples])
    draws = (generator.multinomial(len(table), shares, size) for size in sizes)
    return np.concatenate([np.tensordot(times_drawn, rows, 1) for times_drawn in draws])


def percentile_interval(draws: np.ndarray) -> Interval:
    """The central 95% of the draws. It is for a difference between scores, not for one score."""
    low, high = np.quantile(draws, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def f1_of(counts: np.ndarray) -> np.ndarray:
    """`Counts.f1` for a whole array, whose last axis is gold, found, correct."""
    return 2 * counts[..., 2] / np.maximum(counts[..., 0] + counts[..., 1], 1)
