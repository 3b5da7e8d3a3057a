"""Archives as users stored them. Never write these again: a new format adds files of its own."""

import json

import pytest

import astral_allennlp
from astral_allennlp.plugin.opening import open_backend
from tests import ROOT

FOLDER = ROOT / "fixtures/archives"
# Each kind of CPU rounds an encoder's features in its own way.
TOLERANCES = {"astral": 0.05, "transformer": 0.05} | dict.fromkeys(
    ["lite", "he_sun", "calibrated", "student", "nested"], 1e-3
)


@pytest.mark.parametrize("name", TOLERANCES)
def test_an_archive_tags_as_it_did(name):
    """`calibrated` has a manifest of format 2, with thresholds, and `student` runs on ONNX.

    So does `transformer`, which carries a converted encoder.
    `astral`, `lite` and `he_sun` have no manifest.
    """
    tagger = astral_allennlp.load(FOLDER / f"{name}.tar.gz")
    lines = (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    for stored in map(json.loads, lines):
        for entity in stored["entities"]:
            entity["score"] = pytest.approx(entity["score"], abs=TOLERANCES[name])
        assert tagger({"id": stored["id"], "text": stored["text"]}).to_dict() == stored


def test_the_torch_form_of_a_stored_student_still_agrees_with_its_graphs():
    tagger = astral_allennlp.load(path := FOLDER / "student.tar.gz")
    documents = [tagger.read("Amara Lindgren joined Northgate Robotics in Copenhagen.")]
    (by_onnx,), (by_torch,) = (
        backend.predict(documents, probabilities=True)
        for backend in (tagger.backend, open_backend(path, "cpu", "auto"))
    )
    expected = [pytest.approx(word, abs=1e-4) for word in by_onnx.probabilities]
    assert list(by_torch.probabilities) == expected
