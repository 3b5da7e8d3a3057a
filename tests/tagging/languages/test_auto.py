"""`auto`, the default of every way in, over two tiny archives."""

import json
import pickle
import shutil
from pathlib import Path
from unittest import mock

import pytest
import spacy

from astral_allennlp import AstralError, load, loading, tag_files
from astral_allennlp.deploy.spark.shipping import Shipment, load_once
from tests import ROOT, run_astral

pytestmark = pytest.mark.usefixtures("stand_ins")

ENGLISH = "They said that Amara Lindgren would join the Oslo-based team."
GERMAN = "Gestern fuhr Amara Lindgren mit der Oslo-Bahn zu ihrem neuen Büro."


@pytest.fixture
def expected(stand_ins):
    """What each model says of the text that is for it. Neither would say that of the other."""
    results = [load("en")(ENGLISH), load("multi")(GERMAN)]
    assert all(result.entities for result in results)
    assert results[0] != load("multi")(ENGLISH) and results[1] != load("en", language="de")(GERMAN)
    return results


@pytest.fixture
def two_records(stand_ins):
    Path("in.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in (ENGLISH, GERMAN)))


@pytest.mark.parametrize("options", [{}, {"n_best": 2, "probabilities": True}, {"redact": True}])
def test_it_answers_as_en_does_on_english_and_as_multi_does_on_german(texts, options):
    auto, en, multi = (load(name, **options) for name in ("auto", "en", "multi"))
    assert list(auto.pipe([*texts, ENGLISH])) == list(en.pipe([*texts, ENGLISH]))
    assert auto(GERMAN) == multi(GERMAN) and auto.labels == en.labels


def test_english_never_opens_the_other_model():
    with mock.patch.object(loading, "choose_backend", wraps=loading.choose_backend) as opened:
        tagger = load("auto")
        assert not opened.called
        tagger(ENGLISH)
    assert [call.args[0].name for call in opened.call_args_list] == ["en.tar.gz"]


@pytest.mark.parametrize(("language", "model"), [("en", "en"), ("EN_us", "en"), ("de", "multi")])
def test_a_language_chooses_the_model_for_every_text(language, model):
    tagger, named = load("auto", language=language), load(model, language=language)
    assert [tagger(ENGLISH), tagger(GERMAN)] == [named(ENGLISH), named(GERMAN)]


def test_it_pickles(expected):
    assert list(pickle.loads(pickle.dumps(load())).pipe([ENGLISH, GERMAN])) == expected


def test_a_job_stops_if_a_model_does_not_load_and_then_resumes(two_records, expected):
    failing = mock.patch.object(loading, "choose_backend", side_effect=AstralError("No network."))
    with failing, pytest.raises(AstralError, match="^A text needs the model en.*No network"):
        tag_files("in.jsonl", "out.jsonl")
    assert not Path("out.jsonl").exists()
    tag_files("in.jsonl", "out.jsonl", resume=True)
    lines = Path("out.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == [each.to_dict() for each in expected]


@pytest.mark.parametrize("command", ["suggest", "index"])
def test_suggest_and_index_read_both_languages(two_records, command):
    run_astral([command, "in.jsonl", "-o", "out.jsonl"])
    lines = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    if command == "suggest":
        assert {line["text"] for line in lines if line["spans"]} == {ENGLISH, GERMAN}
    else:
        assert {each["record"] for line in lines for each in line["mentions"]} == {0, 1}


def test_spark_ships_both_models(expected):
    shipment = pickle.loads(pickle.dumps(Shipment.pack("auto")))
    for file in shipment.files_on_driver:
        shutil.copy(file, ".")
    assert list(load_once(shipment, str(Path.cwd())).pipe([ENGLISH, GERMAN])) == expected


@pytest.mark.parametrize("way", ["disk", "bytes"])
def test_a_saved_pipeline_needs_neither_the_shipped_models_nor_its_own_folder(
    expected, way, monkeypatch
):
    nlp = spacy.blank("en")
    nlp.add_pipe("astral")
    saved = nlp.to_disk("saved") if way == "disk" else nlp.to_bytes()
    monkeypatch.setattr("astral_allennlp.archive.location.SHIPPED_FOLDER", Path("nowhere"))
    if way == "disk":
        opened = spacy.load("saved")
        shutil.rmtree("saved")
    else:
        opened = spacy.util.load_model_from_config(nlp.config).from_bytes(saved)
    for doc, result in zip(opened.pipe([ENGLISH, GERMAN]), expected, strict=True):
        found = [(each.text, each._.astral_score) for each in doc.ents]
        assert found == [(each.text, each.score) for each in result.entities]


def test_info_describes_both_models():
    printed = run_astral(["info", "auto"]).stdout
    assert printed.count("Types") == 2 and printed.count("English only") == 1
    assert list(json.loads(run_astral(["info", "auto", "--json"]).stdout)) == ["en", "multi"]


SAMPLE = str(ROOT / "fixtures/sample")


@pytest.mark.parametrize(
    "arguments",
    [
        ["export", "auto", "out.tar.gz"],
        ["calibrate", "auto", SAMPLE, "-o", "out.tar.gz"],
        ["distill", "auto", f"{SAMPLE}/unlabelled.jsonl", "-o", "run"],
        ["train", SAMPLE, "--start", "auto", "-o", "run"],
    ],
)
def test_what_takes_one_model_says_to_name_one(arguments):
    with pytest.raises(AstralError, match="auto is two models.*en.*multi"):
        run_astral(arguments)


def test_a_run_called_auto_wins_and_a_folder_of_texts_does_not(stand_in_folder, expected):
    Path("auto").mkdir()
    assert load("auto")(ENGLISH) == expected[0]
    shutil.copy(stand_in_folder / "multi.tar.gz", "auto/model.tar.gz")
    assert load("auto")(ENGLISH) == load("multi")(ENGLISH)
