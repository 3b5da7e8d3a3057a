import json

import pytest

from tests import run_astral


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, right in {"gold": 40, "good": 30, "poor": 10}.items():
        (tmp_path / name).write_text("Ana B-PER\n\n" * right + "Ana B-LOC\n\n" * (40 - right))
    return lambda *arguments: run_astral(["compare", "--all-types", "gold", *arguments]).stdout


def test_the_difference_is_a_minus_b(compare):
    result = json.loads(compare("good", "poor", "--json", "--resamples", "999"))
    assert result["difference"] == 30 / 40 - 10 / 40
    # The lead is a binomial share of 40 at one half, whose middle 95% runs from 14 to 26.
    assert result["interval"] == pytest.approx([14 / 40, 26 / 40], abs=1 / 40)
    assert result["p_value"] == 2 / 1000


def test_the_verdict_is_a_plain_sentence(compare):
    assert "B leads A by 50.00 points of F1, which is more than noise." in compare("poor", "good")
