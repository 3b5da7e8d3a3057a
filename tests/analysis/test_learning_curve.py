import pytest

from astral_allennlp.analysis.learning_curve import Trial, Trials, learning_curves
from astral_allennlp.analysis.report.charts import learning_chart
from astral_allennlp.analysis.scoring.counts import Counts

SIZES = 100, 200, 400, 800


def trial(size, entities, **error_rates):
    """Each sentence has one entity of each type, and a wrong one has the wrong edges."""
    counts = [
        (n, {label: Counts(1, 1, int(n >= rate * entities)) for label, rate in error_rates.items()})
        for n in range(entities)
    ]
    return Trial(size, counts)


def test_a_rising_type_is_worth_labelling_and_a_level_one_is_not():
    repeat = [trial(size, 400, RISING=80 / size, LEVEL=0.2, NEVER=1) for size in SIZES]
    overall, level, never, rising = learning_curves(Trials([repeat] * 3, share_their_text=True))
    assert [point.f1 for point in rising.points] == pytest.approx([0.2, 0.6, 0.8, 0.9], abs=0.003)
    assert rising.gain == pytest.approx(0.05, abs=0.002)  # errors halve with each doubling
    assert rising.advice.startswith("More labelling is worth it")
    assert level.advice.startswith("The curve has levelled off")
    assert never.advice.startswith("No model has learned this")
    assert (overall.label, overall.entities, level.entities) == (None, 1200, 400)
    # The 95% interval of a share of 0.8 among 400 is 2 × 1.96 × 0.02 wide.
    low, high = level.points[0].interval
    assert high - low == pytest.approx(2 * 1.96 * 0.02, rel=0.1)


def test_repeats_that_disagree_or_few_entities_give_no_verdict():
    rising = [trial(size, 3, A=80 / size) for size in SIZES]
    assert "too few" in learning_curves(Trials([rising] * 3, share_their_text=False))[0].advice
    repeats = [
        [trial(size, 50, A=rate(size)) for size in SIZES]
        for rate in (lambda n: 80 / n, lambda n: n / 3000)
    ]
    assert "too noisy" in learning_curves(Trials(repeats, share_their_text=False))[0].advice


def test_a_curve_that_falls_or_has_not_begun_to_rise_is_not_misread():
    repeat = [trial(size, 400, FALLING=size / 4000, LOW=0.97) for size in SIZES]
    _, falling, low = learning_curves(Trials([repeat] * 3, share_their_text=True))
    assert falling.gain == falling.gain_interval[0] == 0 and "-" not in falling.advice
    assert low.advice.startswith("No model has learned this")


def test_a_type_that_is_never_found_is_drawn_with_no_negative_f1():
    repeat = [trial(size, 400, NEVER=1) for size in SIZES]
    _, never = learning_curves(Trials([repeat] * 3, share_their_text=True))
    assert "\N{MINUS SIGN}" not in learning_chart("NEVER", never).svg
