import pickle
import shutil
import statistics
import subprocess
import sys
import tarfile
from unittest import mock

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from astral_allennlp import AstralError
from astral_allennlp.archive import location
from astral_allennlp.tagging.tagger import Tagger
from tests import ROOT

ARCHIVES = ROOT / "fixtures/archives"
LITE = ARCHIVES / "lite.tar.gz"


def pipeline(model, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("astral", config={"model": str(model), **config})
    return nlp


def entities(nlp, texts):
    found = [(e.text, e.label_, e._.astral_score) for doc in nlp.pipe(texts) for e in doc.ents]
    assert found
    return found


@pytest.fixture(scope="module")
def nlp():
    nlp = pipeline(LITE)
    nlp.initialize()
    return nlp


def test_pipe_tags_in_batches(nlp, texts):
    with mock.patch.object(
        Tagger, "try_to_tag", autospec=True, side_effect=Tagger.try_to_tag
    ) as tag:
        assert [doc.text for doc in nlp.pipe(texts, batch_size=3)] == texts
    assert [len(call.args[1]) for call in tag.call_args_list] == [3, 2]


def test_displacy_draws_the_entities(nlp, texts):
    tagger = nlp.get_pipe("astral").tagger
    page = spacy.displacy.render(nlp(texts[0]), style="ent")
    assert page.count("<mark") == len(tagger(texts[0]).entities) > 0
    assert nlp.pipe_labels["astral"] == list(tagger.labels)


def test_threshold_leaves_out_the_doubtful(nlp, texts):
    everything = entities(nlp, texts)
    middle = statistics.mean(score for *_, score in everything)
    confident = entities(pipeline(LITE, threshold=middle), texts)
    assert confident == [entity for entity in everything if entity[2] >= middle] != everything


@pytest.mark.parametrize(("line_breaks", "found"), [("join", True), ("split", False)])
def test_line_breaks_decide_whether_a_name_may_span_two_lines(texts, line_breaks, found):
    doc = pipeline(LITE, line_breaks=line_breaks)(texts[0].replace(" ", "\n", 1))
    assert ("Amara\nLindgren" in [entity.text for entity in doc.ents]) is found


def test_the_default_model_reads_english_with_en(nlp, texts, tmp_path, monkeypatch):
    shutil.copy(LITE, tmp_path / "en.tar.gz")
    shutil.copy(ARCHIVES / "student.tar.gz", tmp_path / "multi.tar.gz")
    monkeypatch.setattr(location, "SHIPPED_FOLDER", tmp_path)
    default = spacy.blank("en")
    default.add_pipe("astral")
    assert entities(default, texts) == entities(nlp, texts)


def test_a_saved_pipeline_holds_its_encoder(tiny_archive, tmp_path):
    pipeline(tiny_archive).to_disk(tmp_path)
    with tarfile.open(tmp_path / "astral" / "model.tar.gz") as saved:
        assert "encoders/0/model.safetensors" in saved.getnames()


@pytest.fixture
def configured(tmp_path):
    """A pipeline with every setting, whose model and rules are in `tmp_path / "mine"`."""
    (mine := tmp_path / "mine").mkdir()
    (mine / "rules.csv").write_text("label,pattern\nTOPIC,water\n")
    (mine / "rules.jsonl").write_text('{"label": "TOPIC", "pattern": "contract"}')
    return pipeline(
        shutil.copy(LITE, mine),
        rules=[str(mine / "rules.csv"), f"ignore-case:TOPIC={mine}/rules.jsonl", "contacts"],
        types=["PER", "LOC", "TOPIC", "EMAIL"],
        threshold={"LOC": 1, "*": 0.1},
    )


def test_a_saved_pipeline_moves_with_its_model_rules_and_settings(configured, texts, tmp_path):
    texts = [*texts, "Write to bo@example.org"]
    expected = entities(configured, texts)
    assert {label for _, label, _ in expected} == {"PER", "TOPIC", "EMAIL"}
    configured.to_disk(tmp_path / "here")
    shutil.rmtree(tmp_path / "mine")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    spacy.load(moved).to_disk(moved)
    assert entities(spacy.load(moved), texts) == expected

    overridden = spacy.load(
        moved, config={"components.astral.rules": [], "components.astral.types": None}
    )
    assert "TOPIC" not in overridden.pipe_labels["astral"]


def test_bytes_and_pickles_hold_the_model_and_the_rules(configured, texts, tmp_path):
    expected, data = entities(configured, texts), configured.to_bytes()
    shutil.rmtree(tmp_path / "mine")
    restored = spacy.util.load_model_from_config(configured.config).from_bytes(data)
    assert entities(pickle.loads(pickle.dumps(restored)), texts) == expected


def test_a_pipeline_saved_as_an_archive_alone_still_loads(nlp, texts, tmp_path):
    """Format 1 had these settings, and no file but the archive."""
    blank = spacy.blank("en")
    blank.to_disk(tmp_path)
    config = blank.config
    config["nlp"]["pipeline"] = ["astral"]
    config["components"]["astral"] = {
        "factory": "astral",
        "model": "/elsewhere/model.tar.gz",
        "device": "cpu",
        "overwrite_ents": False,
        "precision": "auto",
        "threshold": 0.0,
    }
    config.to_disk(tmp_path / "config.cfg")
    (tmp_path / "astral").mkdir()
    shutil.copy(LITE, tmp_path / "astral/model.tar.gz")
    loaded = spacy.load(tmp_path)
    assert entities(loaded, texts) == entities(nlp, texts)
    loaded.get_pipe("astral").from_bytes(LITE.read_bytes())
    assert entities(loaded, texts) == entities(nlp, texts)


def test_evaluate_gives_the_figures_of_spacys_ner(nlp, texts):
    reference = nlp(texts[0])
    found = len(reference.ents)
    reference.ents = reference.ents[1:]
    scores = nlp.evaluate([Example(nlp.make_doc(texts[0]), reference)])
    assert (scores["ents_p"], scores["ents_r"]) == pytest.approx(((found - 1) / found, 1))
    assert "LOC" in scores["ents_per_type"]


def test_the_error_handler_gets_only_the_document_that_failed(monkeypatch):
    monkeypatch.setattr("astral_allennlp.sources.records.MAX_SENTENCE_WORDS", 3)
    nlp, texts, failed = pipeline(LITE), ["Ana left", "a b c d e", "Bo stayed"], []
    with pytest.raises(AstralError, match="the limit is 3"):
        list(nlp.pipe(texts))
    nlp.set_error_handler(lambda name, _, docs, error: failed.append((name, docs[0].text)))
    assert [doc.text for doc in nlp.pipe(texts)] == ["Ana left", "Bo stayed"]
    assert isinstance(nlp(texts[1]), Doc)
    assert failed == [("astral", texts[1])] * 2


def test_a_wrong_path_is_named_on_first_use():
    with pytest.raises(AstralError, match="nowhere does not exist"):
        pipeline("nowhere")("Ana left.")


def test_the_entry_point_costs_other_pipelines_neither_torch_nor_allennlp():
    # With None in their places, importing either would fail.
    program = """import sys; sys.modules["torch"] = sys.modules["allennlp"] = None
import spacy; assert spacy.blank("xx").has_factory("astral")"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
