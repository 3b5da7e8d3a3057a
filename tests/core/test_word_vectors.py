import gzip

import pytest

from astral_allennlp.core.word_vectors import read_word_vectors
from astral_allennlp.errors import AstralError

GLOVE = "the 0.5 -1\n1999 2e-1 3\nLima 4 5\n"
EXPECTED = {"the": [0.5, -1], "1999": [0.2, 3], "Lima": [4, 5]}


def read(path, content, most=9):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return {word: row.tolist() for word, row in read_word_vectors(path, most).items()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("fasttext.vec", "3 2\n" + GLOVE.replace("\n", " \n")),
        ("windows.txt", "\ufeff" + GLOVE.replace("\n", "\r\n\r\n")),
        ("tabs.tsv", GLOVE.replace(" ", "\t")),
        ("packed.vec.GZ", gzip.compress(GLOVE.encode(), mtime=0)),
        ("repeated.txt", GLOVE + "the 9 9\n"),
    ],
)
def test_every_way_of_saving_gives_the_same_vectors(tmp_path, name, content):
    found = read(tmp_path / name, content)
    assert found == {word: pytest.approx(row) for word, row in EXPECTED.items()}


def test_a_word_may_hold_spaces(tmp_path):
    found = read(tmp_path / "v", "a 1 2\n. . . 3 4\n\u00a0 5 6\n")
    assert found == {"a": [1, 2], ". . .": [3, 4], "\u00a0": [5, 6]}


def test_reading_stops_at_the_most_words(tmp_path):
    assert list(read(tmp_path / "v", GLOVE + "never read", most=2)) == ["the", "1999"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GLOVE + "short 1\n", "v:4: expected a word and 2 numbers"),
        (GLOVE + "long 1 2 3\n", "v:4: expected a word and 2 numbers"),
        (GLOVE + "odd nan 1\n", "v:4: expected"),
        ("Ana B-PER\n", "v:1: expected"),
        ("alone\n", "v:1: expected a word and its numbers"),
        ("5 99999999999999999999\na 1 2\n", "v:2: expected"),
        pytest.param("a 1\nb " + "1" * 1_000_000, "v:2: over 1,000,000 characters", id="long"),
        ("\n", "no word vectors"),
        (b"\xba\x16\x4f\x2f", "a .bin is not read"),
    ],
)
def test_what_is_no_vector_is_named(tmp_path, content, cause):
    with pytest.raises(AstralError, match=cause):
        read(tmp_path / "v", content)
