"""Archives as users stored them. Never write these again: a new format adds files of its own."""

import json
import shutil

import pytest
import spacy

import astral_allennlp
from astral_allennlp.archive.manifest import stored_manifest
from astral_allennlp.core.he_sun.unit_file import read_vectors
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.opening import open_backend
from astral_allennlp.training.run_folder import stamp_version
from tests import ROOT

FOLDER = ROOT / "fixtures/archives"
LEARNED, ITS_ENTITIES = "Ana left Lima.", [("Ana", "PER"), ("Lima", "LOC")]
# Each kind of CPU rounds an encoder's features in its own way.
TOLERANCES = {"astral": 0.05, "transformer": 0.05} | dict.fromkeys(
    ["lite", "he_sun", "calibrated", "student", "nested", "nested_repeating"], 1e-3
)


@pytest.mark.parametrize("name", TOLERANCES)
def test_an_archive_tags_as_it_did(name):
    """`calibrated` has a manifest of format 2, with thresholds, and `student` runs on ONNX.

    So does `transformer`, which carries a converted encoder.
    `astral`, `lite` and `he_sun` have no manifest. Unlike `nested_repeating`, `nested` learned each
    entity in just one layer.
    """
    tagger = astral_allennlp.load(FOLDER / f"{name}.tar.gz")
    lines = (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    for stored in map(json.loads, lines):
        for entity in stored["entities"]:
            entity["score"] = pytest.approx(entity["score"], abs=TOLERANCES[name])
        assert tagger({"id": stored["id"], "text": stored["text"]}).to_dict() == stored


def found(model):
    """In one of the sentences that `manifest_1` and the stopped runs had learned."""
    return [(each.text, each.label) for each in astral_allennlp.load(model)(LEARNED).entities]


def test_an_archive_with_a_manifest_of_format_1_keeps_its_scores_and_tags():
    manifest = stored_manifest(path := FOLDER / "manifest_1.tar.gz")
    assert (manifest.data["dev"].sentences, manifest.scores["dev"].f1) == (2, 1.0)
    assert found(path) == ITS_ENTITIES


@pytest.mark.parametrize(
    ("name", "sentences"), [("run_1", {"train": 18, "dev": 2}), ("run_2", {"train": 20})]
)
def test_a_stopped_run_tags_and_goes_on_with_the_data_that_it_began_with(
    allennlp, tmp_path, monkeypatch, name, sentences
):
    monkeypatch.chdir(shutil.copytree(FOLDER / "stopped_runs", tmp_path / "runs"))
    run = tmp_path / "runs" / name
    first_epoch = (run / "metrics_epoch_0.json").read_bytes()
    assert found(run) == ITS_ENTITIES
    allennlp("train", run / "config.json", "-s", run, "--recover")
    assert (run / "metrics_epoch_0.json").read_bytes() == first_epoch
    assert json.loads((run / "metrics.json").read_bytes())["epoch"] == 1
    data = stored_manifest(run / "model.tar.gz").data
    assert {split: each.sentences for split, each in data.items()} == sentences
    assert found(run / "model.tar.gz") == ITS_ENTITIES


def test_a_run_of_a_later_release_asks_for_an_upgrade(tmp_path):
    run = shutil.copytree(FOLDER / "stopped_runs/run_2", tmp_path / "run")
    (run / "run_version.txt").write_text("3\n")
    with pytest.raises(AstralError, match="is format 3.* Upgrade"):
        stamp_version(run)


def test_the_torch_form_of_a_stored_student_still_agrees_with_its_graphs():
    tagger = astral_allennlp.load(path := FOLDER / "student.tar.gz")
    documents = [tagger.read("Amara Lindgren joined Northgate Robotics in Copenhagen.")]
    (by_onnx,), (by_torch,) = (
        backend.predict(documents, probabilities=True)
        for backend in (tagger.backend, open_backend(path, "cpu", "auto"))
    )
    expected = [pytest.approx(word, abs=1e-4) for word in by_onnx.probabilities]
    assert list(by_torch.probabilities) == expected


def test_a_saved_spacy_pipeline_tags_with_its_own_model_and_rules():
    """The files that its config names, `student.tar.gz` and `rules.csv`, are not there."""
    nlp = spacy.load(FOLDER / "spacy_pipeline_2")
    doc = nlp("Amara Lindgren (amara@example.org) sent back the Snowcat Pro in Copenhagen.")
    assert [(entity.text, entity.label_) for entity in doc.ents] == [
        ("Amara Lindgren", "PER"),
        ("amara@example.org", "EMAIL"),
        ("Snowcat Pro", "PRODUCT"),
    ]


@pytest.mark.parametrize(
    ("kind", "second"), [("positional", "京E"), ("characters", "京"), ("bigrams", "北京")]
)
def test_pretrained_vectors_are_read_as_they_were_written(kind, second):
    vectors = read_vectors(FOLDER / "vectors_1.npz", kind)
    assert (vectors.units[1], vectors.rows[1].tolist()) == (
        second,
        [0.255126953125, 0.450439453125],
    )
    assert len(vectors.units) == len(vectors.rows)
