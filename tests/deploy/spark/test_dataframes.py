"""What the driver and the executors do, without Spark. `make spark` runs them on a real one."""

import datetime
import pickle
import shutil
import sys
import traceback
from pathlib import Path

import pandas
import pyarrow
import pytest

import astral_allennlp
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.deploy.spark import add_entities
from astral_allennlp.deploy.spark.batches import tag_texts
from astral_allennlp.deploy.spark.dataframes import check_columns, columns_to_redact
from astral_allennlp.deploy.spark.redacting import redact_rows
from astral_allennlp.deploy.spark.shipping import Shipment, load_once
from astral_allennlp.errors import AstralError
from astral_allennlp.sources import records
from astral_allennlp.tagging.batching import BATCH_CHARACTERS
from astral_allennlp.tagging.rules import timed_regex
from tests import ROOT

ARCHIVES = ROOT / "fixtures/archives"
LITE = ARCHIVES / "lite.tar.gz"


def as_batch(*texts):
    return pyarrow.array(texts, pyarrow.binary())


def deliver(shipment, folder):
    """Does Spark's part, and returns the tagger that a task would get."""
    folder.mkdir(exist_ok=True)
    for file in shipment.files_on_driver:
        shutil.copy(file, folder)
    return load_once(pickle.loads(pickle.dumps(shipment)), str(folder))


def test_a_batch_has_the_entities_of_tag_column(list_tagger):
    long = "It rained. " * (BATCH_CHARACTERS // 10)
    texts = ["🚀 Ana left Lima.", None, "", " \n", long + "Bo left.", "דוד כהן"]
    results = tag_texts(list_tagger(), as_batch(*texts), keep_errors=False)
    expected = list_tagger().tag_column(pandas.DataFrame({"text": texts}))["entities"]
    assert results.field("entities").to_pylist() == list(expected)
    assert list(map(len, expected)) == [2, 0, 0, 0, 1, 1]
    assert results.field("error").null_count == len(texts)
    assert tag_texts(list_tagger(), as_batch(), keep_errors=False).type == results.type


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b"Zo\xeb left", "not valid UTF-8, at byte 2"),
        ("word " * 11, "a sentence has 11 words"),
        ("a" * 60 + "!", "rules.csv:2 took over"),
    ],
)
def test_a_bad_row_fails_the_job_or_is_explained(list_tagger, tmp_path, monkeypatch, bad, cause):
    monkeypatch.setattr(records, "MAX_SENTENCE_WORDS", 10)
    monkeypatch.setattr(timed_regex, "TIME_LIMIT", 0.1)
    (rules := tmp_path / "rules.csv").write_text("label,pattern,regex\nSLOW,(a|aa)+$,true\n")
    tagger, batch = list_tagger(rules=rules), as_batch("Ana left.", bad, "Bo left.")
    before, failed, after = tag_texts(tagger, batch, keep_errors=True).to_pylist()
    assert [row["entities"][0]["text"] for row in (before, after)] == ["Ana", "Bo"]
    assert failed["entities"] is None and cause in failed["error"]
    with pytest.raises(AstralError, match=f"{cause}.*error_column") as raised:
        tag_texts(tagger, batch, keep_errors=False)
    logged = "".join(traceback.format_exception(raised.value))
    assert not any(text in logged for text in ("Zo", "word word", "aaaa"))


def test_a_worker_loads_once_from_the_shipped_copies(tmp_path, texts):
    shutil.copyfile(LITE, model := tmp_path / "model.tar.gz")
    (rules := tmp_path / "my rules #1.jsonl").write_text('{"label": "TOOL", "pattern": "saw"}')
    options = {
        "rules": [f"ignore-case:{rules}", "contacts"],
        "types": "PER,TOOL,EMAIL",
        "threshold": {"PER": 0.1},
    }
    texts = [*texts, "Ask ana@example.org for a saw."]
    expected = list(astral_allennlp.load(model, **options).pipe(texts))
    shipment, again = (Shipment.pack(tmp_path, **options) for _ in range(2))
    model.unlink()
    rules.unlink()

    tagger = deliver(shipment, tmp_path / "executor")
    assert list(tagger.pipe(texts)) == expected
    assert {"TOOL", "EMAIL"} <= {entity.label for entity in expected[-1].entities}
    assert tagger.thresholds["PER"] == 0.1
    assert deliver(again, tmp_path / "executor") is tagger
    assert not any(file.name.endswith(".tar.gz") for file in shipment.files_on_driver)


def test_files_that_changed_in_place_are_not_taken_for_the_old_ones(tmp_path):
    model, rules = tmp_path / "model.tar.gz", tmp_path / "rules.csv"
    versions = {"OLD": LITE, "NEW": ARCHIVES / "calibrated.tar.gz"}
    shipments = {}
    for label, archive in versions.items():
        shutil.copyfile(archive, model)
        rules.write_text(f"label,pattern\n{label},saw\n")
        shipments[label] = Shipment.pack(model, rules=rules)
    for label, shipment in shipments.items():
        tagger = deliver(shipment, tmp_path / "executor")
        assert tagger.path.read_bytes() == versions[label].read_bytes()
        assert versions.keys() & set(tagger.labels) == {label}


def test_the_folder_of_an_unfinished_run_is_shipped_as_an_archive(tmp_path, texts):
    with unpacked(LITE) as folder:
        Path(folder, "weights.th").rename(Path(folder, "best.th"))
        shipment = Shipment.pack(folder)
    expected = list(astral_allennlp.load(LITE).pipe(texts))
    assert list(deliver(shipment, tmp_path).pipe(texts)) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_best": 2}, "does not take n_best"),
        ({"probabilities": True}, "does not take probabilities"),
        ({"treshold": 0.5}, "Did you mean threshold"),
        ({"types": "PERR"}, "Did you mean PER"),
        ({"rules": "missing.csv"}, "no such file of rules"),
    ],
)
def test_a_wrong_option_is_refused_on_the_driver(options, message):
    with pytest.raises(AstralError, match=message):
        Shipment.pack(LITE, **options)


DTYPES = [("id", "bigint"), ("Body", "string"), ("code", "varchar(8)"), ("tags", "array<string>")]


@pytest.mark.parametrize(
    ("column", "added", "message"),
    [
        ("bodyy", ["entities"], "called bodyy. Did you mean Body. It has id, Body, code, tags"),
        (["Body", "code"], ["entities"], "call add_entities on each"),
        ("tags", ["entities"], "must hold strings, but its type is array<string>"),
        ("body", ["ID"], "two columns called ID"),
        ("code", ["found", "found"], "two columns called found"),
    ],
)
def test_a_wrong_column_is_refused_on_the_driver(column, added, message):
    with pytest.raises(AstralError, match=message):
        check_columns(DTYPES, column, added)


def test_a_name_that_a_join_left_twice_is_refused():
    with pytest.raises(AstralError, match="needs one column called Body. It has"):
        check_columns(DTYPES * 2, "Body", ["entities"])


def test_without_pyspark_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(AstralError, match="`spark` extra"):
        add_entities(None, LITE)


def test_every_cell_is_redacted_and_keeps_its_type(list_tagger):
    row = {
        "text": "Ana left.",
        "phones": [7, 2125550147],
        "born": datetime.date(1980, 3, 14),
        "meta": {"by": "Bo", "Ana": 3},
        "visits": [("Ana", 1), ("Bo", 2)],
        "tokens": ["Ana"],
    }
    types = {name: pyarrow.scalar(row[name]).type for name in row if name != "visits"}
    types["visits"] = pyarrow.map_(pyarrow.string(), pyarrow.int8())
    rows = pyarrow.array([row, {}], pyarrow.struct(types))
    results = redact_rows(list_tagger(redact=True), rows, "text", keep_errors=False)
    assert results.field("cells").type == rows.type
    first, empty = results.to_pylist()
    assert first["cells"] == {
        "text": "[PER] left.",
        "phones": [7, None],
        "born": None,
        "meta": {"by": "[PER]", "Ana": 3},
        "visits": [("[PER]", 1), ("[PER] 2", 2)],
        "tokens": None,
    }
    assert [(each["text"], each["end"]) for each in first["entities"]] == [("[PER]", 5)]
    assert empty == {"entities": [], "error": None, "cells": dict.fromkeys(row)}


def test_a_row_that_cannot_be_redacted_gives_no_cell(list_tagger):
    notes = as_batch(b"Ana \xff", b"Bo").view(pyarrow.string())
    rows = pyarrow.StructArray.from_arrays([["Ana", "Hi"], notes], ["text", "note"])
    failed, after = redact_rows(list_tagger(redact=True), rows, "text", True).to_pylist()
    assert failed["cells"] is None and "UTF-8" in failed["error"]
    assert after["cells"] == {"text": "Hi", "note": "[PER]"}
    with pytest.raises(AstralError, match="error_column"):
        redact_rows(list_tagger(redact=True), rows, "text", False)


def test_a_column_whose_name_would_be_hidden_fails_the_job(list_tagger):
    rows = pyarrow.array([{"text": "Hi", "ana@example.org": 1}])
    with pytest.raises(AstralError, match="Rename that column"):
        redact_rows(list_tagger(redact=True), rows, "text", keep_errors=True)


def test_the_columns_to_redact_are_those_not_kept_and_each_must_be_readable():
    dtypes = [*DTYPES, ("raw", "array<variant>")]
    assert columns_to_redact(dtypes, "Body", {}) == []
    options = {"redact": True, "keep": "ID,raw"}
    assert columns_to_redact(dtypes, "Body", options) == ["Body", "code", "tags"]
    with pytest.raises(AstralError, match="raw cannot be redacted"):
        columns_to_redact(dtypes, "Body", {"redact": True})
    with pytest.raises(AstralError, match="two columns called code"):
        columns_to_redact([*dtypes, ("Code", "int")], "Body", options)
