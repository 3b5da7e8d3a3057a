import gzip
import random

import pytest

from astral_allennlp.sources.documents.kinds import DOCUMENT_KINDS
from tests.sources.documents.samples import deck, error_of, pdf, text_of, word, workbook


@pytest.mark.parametrize("kind", DOCUMENT_KINDS)
@pytest.mark.parametrize("data", [b"", b" \n", random.Random(0).randbytes(999)], ids=len)
def test_an_empty_file_or_one_of_noise_is_an_error(kind, data):
    assert error_of(f"a.{kind}", data)


@pytest.mark.parametrize(
    "name, make",
    [("a.pdf", lambda text: pdf([text])), ("a.docx", word), ("a.pptx", deck)]
    + [("a.xlsx", lambda text: workbook(Sheet=[[text]]))],
)
def test_a_file_that_is_cut_short_is_damaged_and_a_blank_one_has_no_text(name, make):
    whole = make("Ana left.")
    assert text_of(name, whole) == text_of(f"{name}.gz", gzip.compress(whole)) == "Ana left."
    assert "damaged" in error_of(name, whole[: len(whole) // 2])
    assert error_of(name, make("")) == "it has no text"


def test_the_format_may_be_named():
    assert text_of("letter", word("Ana left."), format="docx") == "Ana left."
    assert text_of("a.html", "<p>Ana", format="text") == "<p>Ana"


@pytest.mark.parametrize("name", ["a.html.gz", "a.mbox.gz"])
def test_a_gzip_bomb_is_refused(name):
    assert "expands to over 200 times" in error_of(name, gzip.compress(bytes(17 << 20)))
