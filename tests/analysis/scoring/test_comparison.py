import itertools
import random

import pytest

from astral_allennlp.analysis.scoring.alignment import align
from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.comparison import compare_predictions


@pytest.fixture
def compare(transcript):
    """Compares two taggers given as a flag a sentence: whether they get its one entity."""

    def run(a, b, resamples=10_000, sentences_per_document=1):
        def markup(flags):
            rows = ["[w|X]" if flag else "[w|Y]" for flag in flags]
            return "\n\n".join("\n".join([row] * sentences_per_document) for row in rows)

        gold = transcript(markup([True] * len(a)))
        a, b = (align(gold, transcript(markup(flags))) for flags in (a, b))
        return compare_predictions(gold, a, b, Bootstrap.over(gold, resamples))

    return run


def test_the_p_value_is_that_of_every_possible_resample(compare):
    a, b = [1, 1, 1, 0, 1], [0, 0, 0, 1, 1]
    gains = [x - y for x, y in zip(a, b, strict=True)]
    behind = [sum(draw) <= 0 for draw in itertools.product(gains, repeat=5)]
    result = compare(a, b, resamples=100_000)
    assert result.difference == pytest.approx(2 / 5)
    assert result.p_value == pytest.approx(2 * sum(behind) / len(behind), abs=0.01)


def test_pairing_finds_a_small_but_steady_lead(compare):
    result = compare([1] * 108 + [0] * 92, [1] * 100 + [0] * 100)
    assert result.interval[0] > 0
    assert result.verdict("A", "B") == "A leads B by 4.00 points of F1, which is more than noise."


def test_swapping_the_files_changes_only_the_sign(compare):
    a, b = [1, 0, 1, 1] * 5, [0, 1, 0, 1] * 5
    forward, backward = compare(a, b), compare(b, a)
    assert forward.p_value == backward.p_value
    assert forward.interval == pytest.approx([-end for end in reversed(backward.interval)])
    assert backward.verdict("A", "B") == "B leads A by 25.00 points of F1, which could be noise."


def test_a_file_does_not_differ_from_itself(compare):
    result = compare([1, 0] * 10, [1, 0] * 10)
    assert (result.difference, result.interval, result.p_value) == (0, (0, 0), 1)
    assert result.verdict("A", "B") == "A and B have the same F1."


def test_repeating_a_mistake_within_a_document_adds_no_evidence(compare):
    a, b = [1] * 12, [0, 0] + [1] * 10
    assert not compare(a, b, sentences_per_document=10).significant
    assert compare(a * 10, b * 10).significant


def test_a_handful_of_sentences_proves_nothing(compare):
    result = compare([1, 1, 1], [0, 0, 0])
    assert not result.significant
    assert "too few sentences" in result.verdict("A", "B")


def test_equally_good_taggers_are_seldom_told_apart(compare):
    generator = random.Random(0)
    trials = [[[generator.random() < 0.7 for _ in range(60)] for _ in "ab"] for _ in range(200)]
    alarms = sum(compare(a, b, resamples=400).significant for a, b in trials)
    # At the 5% level, 200 trials give 10 false alarms with a standard deviation of 3.
    assert 2 <= alarms <= 18
