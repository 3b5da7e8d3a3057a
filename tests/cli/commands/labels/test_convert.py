import json

import pytest

from astral_allennlp.corpus.datasets import read_dataset
from astral_allennlp.corpus.options import ReadOptions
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


@pytest.fixture
def predictions(tmp_path):
    entities = [{"token_start": 0, "token_end": 1, "label": "PER", "score": 0.9}]
    records = ({"words": ["Ana", word], "entities": entities} for word in ("left", "ran", "sat"))
    (tmp_path / "found.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))


@pytest.mark.usefixtures("predictions")
@pytest.mark.parametrize(
    "arguments",
    ["convert found.jsonl out.conll", "convert found.jsonl out.jsonl", "split found.jsonl out"],
)
def test_predictions_become_gold_only_once_they_are_reviewed(astral, tmp_path, arguments):
    with pytest.raises(AstralError, match="predictions.*--reviewed.*--to label-studio or prodigy"):
        astral(*arguments.split())
    assert not list(tmp_path.glob("out*"))
    assert "only suggestions" not in astral(*arguments.split(), "--reviewed").stderr
    (written,) = tmp_path.glob("out*")
    assert read_dataset(f"{written}::train", ReadOptions(), hold_out="none").documents


@pytest.mark.usefixtures("predictions")
@pytest.mark.parametrize("tool", ["label-studio", "prodigy"])
def test_a_tools_format_keeps_them_as_suggestions_unless_they_are_reviewed(astral, tmp_path, tool):
    astral("convert", "found.jsonl", "open.json", "--to", tool)
    with pytest.raises(AstralError, match="no labelled sentences"):
        read_dataset(str(tmp_path / "open.json"), ReadOptions())
    astral("convert", "found.jsonl", "gold.json", "--to", tool, "--reviewed")
    assert len(read_dataset(str(tmp_path / "gold.json"), ReadOptions()).documents) == 3
