"""The one interval of a precision, a recall or an F1: Wilson's, allowing for clustered errors.

A name that recurs in a document tends to be right or wrong throughout, so a test set holds less
evidence than its count of entities suggests. The count is therefore divided by the design effect,
which is measured between units (documents, or else sentences), and Student's t takes the place of
the normal quantile, since there may be few units. `benchmarks/intervals.py` shows the coverage.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import TypeVar

import numpy as np

from astral_allennlp.analysis.scoring.bootstrap import CONFIDENCE, RESAMPLES, resample
from astral_allennlp.analysis.scoring.counts import Counts, Interval

Key = TypeVar("Key")

# A few errors say little about how errors cluster. So the measured design effect is averaged with
# an assumed one, which has the weight of this many errors.
_PRIOR_ERRORS = 2
# The assumed design effect, where units are at least this large: errors come this many at a time.
_ERRORS_AT_A_TIME = 3.0


@dataclass(frozen=True)
class Intervals:
    precision: Interval
    recall: Interval
    f1: Interval


@dataclass(frozen=True)
class Proportion:
    """A share of successes among trials, such as a precision, and the evidence for it."""

    value: float
    trials: float
    #: How many units the trials fall in.
    units: int
    #: Its variance, as a multiple of the variance that independent trials would give. At least 1.
    design_effect: float

    @classmethod
    def of(
        cls, value: float, trials: np.ndarray, variance: float, assumed_effect: float | None = None
    ) -> "Proportion":
        """`trials` has a count for each unit. `variance` is the value's, over resampled units."""
        total, units = float(trials.sum()), int(np.count_nonzero(trials))
        assumed_effect = assumed_effect or min(mean_cluster_size(trials), _ERRORS_AT_A_TIME)
        # Both are variances of the count of successes, and both are about the count of errors.
        clustered = variance * total**2 * units / max(units - 1, 1)
        independent = total * value * (1 - value)
        effect = (clustered + _PRIOR_ERRORS * assumed_effect) / (independent + _PRIOR_ERRORS)
        return cls(value, total, units, max(effect, 1.0))

    def shrinkage(self, confidence: float = CONFIDENCE) -> float:
        """Wilson's z²/n: the weight of ½ in the interval's centre, beside the value's 1."""
        from scipy.special import stdtrit

        quantile = float(stdtrit(max(self.units - 1, 1), (1 + confidence) / 2))  # of Student's t
        return quantile**2 * self.design_effect / max(self.trials, 1)

    def interval(self, confidence: float = CONFIDENCE) -> Interval:
        """Wilson's interval with the continuity correction, which moves each end by half a trial.

        Without the correction, it holds the truth only 90% of the time on some small test sets.
        """
        weight = self.shrinkage(confidence)

        def low_end(share: float) -> float:
            share = max(share - 0.5 / self.trials, 0)
            radius = sqrt(weight * share * (1 - share) + weight**2 / 4)
            return max((share + weight / 2 - radius) / (1 + weight), 0.0)

        return (low_end(self.value), 1 - low_end(1 - self.value)) if self.trials else (0.0, 1.0)


def score_intervals(
    units: Sequence[Counts], resamples: int = RESAMPLES, seed: int = 0
) -> Intervals:
    """95% intervals for the scores of `sum(units, Counts())`.

    Neither the order of the units nor any empty ones change them, so they are the same however the
    sentences were batched or shared out among workers.

    >>> low, high = score_intervals([Counts(gold=1, found=1, correct=1)] * 10).recall
    >>> round(low, 2), high
    (0.6, 1.0)
    """

    def interval(pairs: Sequence[tuple[int, int]]) -> Interval:
        # Shape: (units, 2), of successes and trials
        table = np.array(sorted(pair for pair in pairs if pair[1]))
        if not table.size:
            return 0.0, 1.0
        successes, trials = resample(table, resamples, seed).T
        value = float(table[:, 0].sum() / table[:, 1].sum())
        return Proportion.of(value, table[:, 1], float(np.var(successes / trials))).interval()

    return Intervals(
        interval([(unit.correct, unit.found) for unit in units]),
        interval([(unit.correct, unit.gold) for unit in units]),
        f1_interval(interval([(u.correct, u.gold + u.found - u.correct) for u in units])),
    )


def f1_interval(jaccard: Interval) -> Interval:
    """F1 is no proportion, but it is 2J / (1 + J), where Jaccard's index J is one: the share of
    correct entities among all those that are gold or found."""
    low, high = jaccard
    return 2 * low / (1 + low), 2 * high / (1 + high)


def mean_cluster_size(sizes: np.ndarray) -> float:
    """The size of the average item's cluster: the design effect if each cluster fails whole."""
    return float(sizes @ sizes / max(sizes.sum(), 1))


def resampling_units(
    sentences: Sequence[tuple[int, Mapping[Key, Counts]]],
) -> list[Mapping[Key, Counts]]:
    """The counts of each document, or those of each sentence if there is only one document.

    Each sentence comes with the number of its document, and may have several counts, as by type.
    """
    documents: dict[int, defaultdict[Key, Counts]] = {}
    for number, own in sentences:
        totals = documents.setdefault(number, defaultdict(Counts))
        for key, counts in own.items():
            totals[key] += counts
    if len(documents) > 1:
        return [dict(totals) for totals in documents.values()]
    return [own for _, own in sentences]
