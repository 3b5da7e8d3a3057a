"""Intervals for scores that stay honest on a handful of entities, where a bootstrap does not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from math import sqrt
from statistics import NormalDist
from typing import TypeVar

from astral_allennlp.analysis.scoring.counts import (
    CONFIDENCE,
    MIN_UNITS,
    Counts,
    Interval,
    Intervals,
    bootstrap_intervals,
)

Key = TypeVar("Key")

# Fewer than `astral score` draws, because a run computes its intervals after every epoch.
_RESAMPLES = 2_000


def resampling_units(
    sentences: Sequence[tuple[int, Mapping[Key, Counts]]],
) -> list[Mapping[Key, Counts]]:
    """The counts of each document if there are enough of them, or else those of each sentence.

    Each sentence comes with the number of its document, and may have several counts, as by type.
    """
    documents: dict[int, defaultdict[Key, Counts]] = {}
    for number, own in sentences:
        totals = documents.setdefault(number, defaultdict(Counts))
        for key, counts in own.items():
            totals[key] += counts
    if len(documents) >= MIN_UNITS:
        return [dict(totals) for totals in documents.values()]
    return [own for _, own in sentences]


def cautious_intervals(units: Sequence[Counts]) -> Intervals:
    """The 95% intervals of a bootstrap over `units`, widened to take in Wilson's.

    The bootstrap sees that errors cluster in documents, but if three entities are all found it
    gives 100 to 100. Wilson's interval knows how little three entities say.

    >>> low, high = cautious_intervals([Counts(gold=1, found=1, correct=1)] * 3).recall
    >>> round(low, 2), round(high, 2)
    (0.44, 1.0)
    """
    total = sum(units, Counts())
    # F1 is 2J / (1 + J), where J is the share of correct entities among the gold and found ones.
    low, high = wilson_interval(total.correct, total.gold + total.found - total.correct)
    binomial = (
        wilson_interval(total.correct, total.found),
        wilson_interval(total.correct, total.gold),
        (2 * low / (1 + low), 2 * high / (1 + high)),
    )
    # Sorted, so that the draws do not depend on how the sentences were batched or shared out.
    ordered = sorted(units, key=lambda counts: (counts.gold, counts.found, counts.correct))
    resampled = astuple(bootstrap_intervals(ordered, _RESAMPLES))
    pairs = zip(binomial, resampled, strict=True)
    return Intervals(*((min(a[0], b[0]), max(a[1], b[1])) for a, b in pairs))


def wilson_interval(successes: int, trials: int) -> Interval:
    """Wilson's 95% interval for a share. With no trials, that may be anything."""
    if not trials:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = successes + z**2 / 2
    radius = z * sqrt(successes * (trials - successes) / trials + z**2 / 4)
    return max(0.0, (centre - radius) / (trials + z**2)), min(
        1.0, (centre + radius) / (trials + z**2)
    )
