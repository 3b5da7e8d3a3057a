import json

import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.sources.records import read_record
from astral_allennlp.text.tokeniser import Tokeniser

COLUMNS = "-DOCSTART- O\n\nOslo-based I-MISC\nfirm O\n\nAna I-PER\n\n-DOCSTART- O\n\nhi O\n"


@pytest.fixture(autouse=True)
def source(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.conll").write_text(COLUMNS)


def test_jsonl_holds_a_document_a_record_that_prediction_can_read(astral, tmp_path):
    result = astral("convert", "in/a.conll", "new/out.jsonl")
    assert result.stdout.endswith("2 documents, 3 sentences, 4 tokens, 2 entities, as tokens\n")
    assert result.stderr == ""
    first, _ = map(json.loads, (tmp_path / "new/out.jsonl").read_text().splitlines())
    assert first["ner_tags"] == [["B-MISC", "O"], ["B-PER"]]
    sentences = read_record(first, Tokeniser()).sentences
    assert [sentence.words for sentence in sentences] == [("Oslo-based", "firm"), ("Ana",)]


def test_the_scheme_is_chosen_and_losses_are_reported(astral, tmp_path):
    result = astral("convert", "in", "out", "--to", "iob", "--scheme", "bioes")
    assert (tmp_path / "out").read_text() == "Oslo-based|S-MISC firm|O\nAna|S-PER\nhi|O\n"
    assert "out does not keep document boundaries" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.conll in/../in/a.conll", "an input"),
        ("in in/b.conll", "inside the input folder"),
        ("in/a.conll out.xlsx", "suffix names no format"),
        ("in/a.conll out --to ontonotes", "cannot be written"),
        ("in/a.conll in --to csv", "would overwrite"),
    ],
)
def test_a_wrong_target_is_refused_and_the_input_kept(astral, tmp_path, arguments, message):
    with pytest.raises(AstralError, match=message):
        astral("convert", *arguments.split())
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == [COLUMNS]


def test_a_file_is_replaced_only_on_request(astral, tmp_path):
    (gold := tmp_path / "gold.conll").write_text("earlier")
    with pytest.raises(AstralError, match="gold.conll exists.*--force"):
        astral("convert", "in", "gold.conll")
    assert gold.read_text() == "earlier"
    astral("convert", "in", "gold.conll", "--force")
    assert "Ana" in gold.read_text()
