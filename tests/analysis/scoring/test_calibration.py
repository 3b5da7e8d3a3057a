import pytest

GOLD = "[a|X] [b|X] [c|X] [d|X]"


def test_the_error_weights_each_bins_gap_by_its_entities(evaluation):
    result = evaluation(GOLD, "[a|X|1.0] [b|X|0.95] [c|Y|0.9] [d|X|0.4]").calibration
    assert [(each.low, each.entities) for each in result.bins] == [(0.4, 1), (0.9, 3)]
    expected = 1 / 4 * (1 - 0.4) + 3 / 4 * (0.95 - 2 / 3)
    assert result.expected_calibration_error == pytest.approx(expected)
    assert (result.mean_score, result.precision) == pytest.approx((3.25 / 4, 3 / 4))


def test_scores_that_match_their_precision_have_no_error(evaluation):
    result = evaluation(GOLD, "[a|X|0.75] [b|X|0.75] [c|X|0.75] [d|Y|0.75]").calibration
    assert result.expected_calibration_error == 0


@pytest.mark.parametrize("score", ["|7.5", "|-0.1", "|nan", ""])
def test_scores_that_are_not_all_probabilities_are_warned_of(evaluation, score):
    result = evaluation(GOLD, f"[a|X|0.9] [b|X{score}] c d")
    assert result.calibration is None
    assert "calibration was not measured" in result.warnings[0]


def test_a_file_without_scores_needs_no_warning(evaluation):
    result = evaluation(GOLD, GOLD)
    assert (result.calibration, result.warnings) == (None, [])
