import random

import pytest
from scipy.stats import binomtest

from astral_allennlp.analysis.scoring.counts import Counts
from astral_allennlp.analysis.scoring.intervals import cautious_intervals, wilson_interval


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (3, 3), (7, 20), (950, 1000)])
def test_wilsons_interval_is_scipys(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx(tuple(expected), abs=1e-9)


def test_on_eight_entities_the_interval_still_holds_the_true_f1():
    """Each entity is missed with a chance of 0.1, so F1 is 2 × 0.9 / 1.9."""
    rng, held = random.Random(0), 0
    for _ in range(100):
        found = [int(rng.random() < 0.9) for _ in range(8)]
        low, high = cautious_intervals([Counts(1, each, each) for each in found]).f1
        held += low <= 1.8 / 1.9 <= high
    assert held >= 93
