"""Precision, recall and F1 from counts of entities, and their bootstrap intervals."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from astral_allennlp.text.document import Sentence, Span, split_nested

CONFIDENCE = 0.95
RESAMPLES = 10_000
#: With fewer documents or sentences than this, the bootstrap badly understates the noise.
MIN_UNITS = 10

# Bounds the memory that resampling takes.
_RESAMPLES_PER_BATCH = 500

#: The names of the two parts of a nested score.
OUTER, INNER = "outer", "inner"

Interval = tuple[float, float]


@dataclass(frozen=True)
class Counts:
    """How many entities are in the gold data, were found, and are in both.

    >>> counts = Counts.of(gold=["Ana", "Lima"], found=["Ana"]) + Counts(gold=2, found=3, correct=2)
    >>> counts.precision, counts.recall, counts.f1
    (0.75, 0.75, 0.75)
    """

    gold: int = 0
    found: int = 0
    correct: int = 0

    @classmethod
    def of(cls, gold: Iterable[Hashable], found: Iterable[Hashable]) -> "Counts":
        """Counts exact matches, such as between the spans of one sentence."""
        gold, found = set(gold), set(found)
        return cls(len(gold), len(found), len(gold & found))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.gold + other.gold, self.found + other.found, self.correct + other.correct
        )

    @property
    def precision(self) -> float:
        return float(rates(_table([self])[0])[0])

    @property
    def recall(self) -> float:
        return float(rates(_table([self])[0])[1])

    @property
    def f1(self) -> float:
        return float(rates(_table([self])[0])[2])


@dataclass(frozen=True)
class Intervals:
    precision: Interval
    recall: Interval
    f1: Interval


def inner_spans(gold: Sequence[Span], found: Sequence[Span]) -> set[Span]:
    """Those of both that are scored as `INNER`. The rest are `OUTER`, so the two sum to the whole.

    A gold entity is inner if it is so in the gold data, whether or not the one around it was found.
    A wrong one is inner if it is so among those found.
    """
    return {*split_nested(gold)[1], *set(split_nested(found)[1]).difference(gold)}


def judgeable(spans: Iterable[Span], sentence: Sentence) -> list[Span]:
    """The spans that the sentence's labels can show to be right or wrong.

    That leaves out a span of a type that the sentence was not labelled for, and one that touches
    a `?` or an entity whose edge a `?` hides.
    """
    doubtful, known = sentence.doubtful, sentence.known_types
    return [
        span
        for span in spans
        if (known is None or span.label in known)
        and doubtful.isdisjoint(range(span.start, span.end))
    ]


def bootstrap_intervals(
    units: Sequence[Counts], resamples: int = RESAMPLES, seed: int = 0
) -> Intervals:
    """95% intervals for the scores of `sum(units, Counts())`, from resampling the units.

    A unit should be a whole document, because a name that recurs in one tends to be right or wrong
    throughout. Use sentences only where the data marks no documents.
    """
    (totals,) = _resample([units], resamples, seed)
    precision, recall, f1 = rates(totals)
    # A resample that holds no entity of a rare type says nothing about its score, so it is left
    # out rather than counted as a zero.
    has_gold, has_found = totals[:, 0] > 0, totals[:, 1] > 0
    return Intervals(
        percentile_interval(precision[has_found]),
        percentile_interval(recall[has_gold]),
        percentile_interval(f1[has_gold | has_found]),
    )


def bootstrap_f1_differences(
    a: Sequence[Counts], b: Sequence[Counts], resamples: int = RESAMPLES, seed: int = 0
) -> np.ndarray:
    """A paired bootstrap: the F1 of `a` less that of `b`, on each resample of their units."""
    f1_a, f1_b = rates(_resample([a, b], resamples, seed))[2]
    return f1_a - f1_b


def percentile_interval(draws: np.ndarray) -> Interval:
    """The central 95% of the draws, or (0, 0) if there are none."""
    if not draws.size:
        return 0.0, 0.0
    low, high = np.quantile(draws, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def rates(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Precision, recall and F1. The last axis of `counts` is gold, found, correct.

    As in conlleval, 0/0 is 0.
    """
    gold, found, correct = np.moveaxis(counts, -1, 0)
    return (
        correct / np.maximum(found, 1),
        correct / np.maximum(gold, 1),
        2 * correct / np.maximum(gold + found, 1),
    )


def _table(units: Sequence[Counts]) -> np.ndarray:
    """Shape: (units, 3)."""
    return np.array([(unit.gold, unit.found, unit.correct) for unit in units]).reshape(-1, 3)


def _resample(systems: Sequence[Sequence[Counts]], resamples: int, seed: int) -> np.ndarray:
    """The total counts of each resample, which draws the same units for every system.

    Shape: (systems, resamples, 3).
    """
    units = len(systems[0])
    if not units:
        return np.zeros((len(systems), resamples, 3))
    # Most units share the same few counts, so it is much faster to draw how often each distinct
    # row comes up than to draw the units one by one.
    rows, first, repeats = np.unique(
        np.hstack([_table(system) for system in systems]),
        axis=0,
        return_index=True,
        return_counts=True,
    )
    # Keep the rows in file order, so that the draws do not depend on the order of the systems.
    order = np.argsort(first)
    rows, shares = rows[order].astype(float), repeats[order] / units
    generator = np.random.default_rng(seed)
    totals = [
        generator.multinomial(units, shares, min(_RESAMPLES_PER_BATCH, resamples - done)) @ rows
        for done in range(0, resamples, _RESAMPLES_PER_BATCH)
    ]
    return np.concatenate(totals).reshape(resamples, len(systems), 3).swapaxes(0, 1)
