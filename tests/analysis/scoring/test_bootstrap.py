import numpy as np
import pytest
from scipy import stats

from astral_allennlp.analysis.scoring.bootstrap import (
    Bootstrap,
    f1_of,
    percentile_interval,
    resample,
)
from astral_allennlp.analysis.scoring.counts import Counts


@pytest.mark.parametrize(
    ("markup", "unit", "units"),
    [
        ("a\nb\n\nc", "documents", 2),
        ("a\nb\nc", "sentences", 3),
        ("a\n\nb\n\nc", "sentences", 3),
    ],
)
def test_documents_are_redrawn_where_there_are_any(transcript, markup, unit, units):
    bootstrap = Bootstrap.over(transcript(markup), 10)
    assert (bootstrap.unit, bootstrap.units) == (unit, units)


def test_entities_are_counted_in_their_own_document(transcript):
    gold = transcript("[a|X]\n[b|X]\n\n[c|X] d")
    predicted = transcript("[a|X]\nb\n\n[c|Y] [d|X]")
    counts = Bootstrap.over(gold, 10).count(gold.entities, predicted.entities)
    assert counts == [Counts(gold=2, found=1, correct=1), Counts(gold=1, found=2, correct=0)]


def test_the_resampled_f1_is_scipys():
    generator = np.random.default_rng(1)
    correct = generator.poisson(2, 150)
    columns = *(correct + generator.poisson(0.7, (2, 150))), correct

    def f1(gold, found, correct, axis):
        return 2 * correct.sum(axis) / (gold.sum(axis) + found.sum(axis))

    expected = stats.bootstrap(columns, f1, paired=True, method="percentile", random_state=0)
    ours = percentile_interval(f1_of(resample(np.column_stack(columns))))
    assert ours == pytest.approx(tuple(expected.confidence_interval), abs=0.002)
