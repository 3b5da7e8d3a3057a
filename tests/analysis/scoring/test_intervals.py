import random

import pytest
from scipy import stats

from astral_allennlp.analysis.scoring.counts import Counts
from astral_allennlp.analysis.scoring.intervals import Intervals, Proportion, score_intervals


@pytest.mark.parametrize(("successes", "trials"), [(0, 2), (3, 3), (7, 20), (950, 1000)])
def test_independent_trials_get_scipys_wilson_interval_with_students_quantile(successes, trials):
    level = 2 * stats.norm.cdf(stats.t.ppf(0.975, max(trials - 1, 2))) - 1
    expected = stats.binomtest(successes, trials).proportion_ci(level, "wilsoncc")
    ours = Proportion(successes / trials, trials, units=max(trials, 3), design_effect=1).interval()
    assert ours == pytest.approx(tuple(expected), abs=1e-9)


def test_with_no_entities_a_score_may_be_anything():
    anything = Intervals((0, 1), (0, 1), (0, 1))
    assert score_intervals([]) == score_intervals([Counts()]) == anything


def test_one_correct_entity_shows_next_to_nothing():
    low, high = score_intervals([Counts(1, 1, 1)]).f1
    assert low < 0.05 and high == 1


def test_ten_mentions_that_stand_or_fall_together_count_as_one():
    once, repeated = (
        score_intervals([Counts(n, n, n)] * 160 + [Counts(n, n, 0)] * 40) for n in (1, 10)
    )
    assert repeated.precision == pytest.approx(once.precision, abs=0.003)


def test_the_seed_changes_the_intervals_and_the_order_or_empty_units_do_not():
    units = [Counts(gold=10, found=12, correct=correct) for correct in range(10)]
    first = score_intervals(units, 501, seed=0)
    assert first == score_intervals([Counts(), *reversed(units)], 501, seed=0)
    assert first != score_intervals(units, 501, seed=1)


@pytest.mark.parametrize(("names", "mentions"), [(10, 1), (20, 1), (100, 1), (5, 4), (20, 5)])
def test_the_interval_holds_the_true_f1_nineteen_times_in_twenty(names, mentions):
    """Each name is missed with a chance of 0.2, so F1 is 2 × 0.8 / 1.8."""
    rng, held = random.Random(0), 0
    for _ in range(200):
        found = [mentions * (rng.random() < 0.8) for _ in range(names)]
        low, high = score_intervals([Counts(mentions, each, each) for each in found], 200).f1
        held += low <= 1.6 / 1.8 <= high
    assert held >= 184  # two standard deviations under 190
