import numpy as np
import pytest
from scipy import stats

from astral_allennlp.analysis.scoring.counts import Counts, Intervals, bootstrap_intervals
from astral_allennlp.text.document import Span


def test_a_span_is_correct_only_with_its_start_end_and_type():
    gold = [Span(0, 2, "PER"), Span(3, 4, "LOC"), Span(5, 6, "LOC"), Span(7, 8, "ORG")]
    counts = Counts.of(gold, [Span(0, 2, "PER", 0.9), Span(3, 4, "ORG"), Span(5, 7, "LOC")])
    assert counts == Counts(gold=4, found=3, correct=1)
    assert (counts.precision, counts.recall, counts.f1) == (1 / 3, 1 / 4, 2 / 7)


def test_no_entities_score_zero():
    assert (Counts().precision, Counts().recall, Counts().f1) == (0, 0, 0)
    nothing = Intervals((0, 0), (0, 0), (0, 0))
    assert bootstrap_intervals([]) == bootstrap_intervals([Counts()]) == nothing


def test_the_interval_of_f1_is_scipys():
    generator = np.random.default_rng(1)
    correct = generator.poisson(2, 150)
    columns = *(correct + generator.poisson(0.7, (2, 150))), correct

    def f1(gold, found, correct, axis):
        return 2 * correct.sum(axis) / (gold.sum(axis) + found.sum(axis))

    expected = stats.bootstrap(columns, f1, paired=True, method="percentile", random_state=0)
    ours = bootstrap_intervals(list(map(Counts, *columns)))
    assert ours.f1 == pytest.approx(tuple(expected.confidence_interval), abs=0.002)


def test_the_seed_fixes_the_intervals():
    units = [Counts(gold=10, found=12, correct=correct) for correct in range(10)]
    first, again, other = (bootstrap_intervals(units, 501, seed) for seed in (0, 0, 1))
    assert first == again != other
