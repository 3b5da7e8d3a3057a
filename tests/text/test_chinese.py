import subprocess
import sys

import jieba
import pytest

from astral_allennlp.text import chinese
from astral_allennlp.text.chinese import UNITS, positions, units

TEXT = "我来到北京清华大学"  # Jieba's own example: 我 / 来到 / 北京 / 清华大学


def test_positions_follow_jiebas_words():
    assert positions(TEXT) == positions(list(TEXT)) == "SBEBEBMME"


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("characters", ["来", "到", "了"]),
        ("positions", ["B", "E", "S"]),
        ("positional", ["来B", "到E", "了S"]),
        ("bigrams", ["来到", "到了", "了<>"]),
        ("skip_bigrams", ["<>到", "来了", "到<>"]),
    ],
)
def test_each_kind_of_unit_is_spelled_as_stored_models_expect(kind, expected):
    assert units("来到了", kind) == expected


def test_a_word_class_is_that_of_jiebas_dictionary_or_unknown():
    assert units("北京的😀", "word_classes") == ["Bns", "Ens", "Suj", "S?"]


def test_width_case_and_the_value_of_a_digit_make_no_new_unit():
    assert units("Ａa７3！", "characters") == ["a", "a", "0", "0", "!"]


@pytest.mark.parametrize("kind", UNITS)
@pytest.mark.parametrize(
    "tokens",
    [
        [],
        ["好"],
        ["👍🏽", "iPhone", "", "\r", "\n", "\u3000", "´", "\ufffd\ufffd", "北"],
        "龘" * 4500,
    ],
    ids=["none", "one", "awkward", "long"],
)
def test_every_token_gets_exactly_one_unit_with_no_whitespace(tokens, kind):
    found = units(tokens, kind)
    assert len(found) == len(tokens)
    assert " ".join(found).split() == found


def test_words_added_to_jiebas_shared_dictionary_change_nothing(monkeypatch):
    monkeypatch.setattr(jieba.dt, "FREQ", {TEXT[:n]: 0 for n in range(9)} | {TEXT: 9})
    monkeypatch.setattr(jieba.dt, "total", 9)
    monkeypatch.setattr(jieba.dt, "initialized", True)
    chinese._cut.cache_clear()
    assert jieba.lcut(TEXT) == [TEXT]
    assert positions(TEXT) == "SBEBEBMME"


def test_segmenting_prints_nothing_and_leaves_no_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    code = f"from astral_allennlp.text.chinese import positions; positions({TEXT!a})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == (b"", b"", [])
