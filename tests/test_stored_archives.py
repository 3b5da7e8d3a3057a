"""Archives as users stored them. Never write these again: a new format adds files of its own."""

import json
from pathlib import Path

import pytest

import astral_allennlp

FOLDER = Path(__file__).parent.parent / "fixtures/archives"
# A CPU with bfloat16 rounds the encoder's features otherwise.
TOLERANCES = {"astral": 0.05, "lite": 1e-3, "he_sun": 1e-3, "calibrated": 1e-3}


@pytest.mark.parametrize("name", TOLERANCES)
def test_an_archive_tags_as_it_did(name):
    """`calibrated` has a manifest of format 2, with thresholds. The others have no manifest."""
    tagger = astral_allennlp.load(FOLDER / f"{name}.tar.gz")
    lines = (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    for stored in map(json.loads, lines):
        for entity in stored["entities"]:
            entity["score"] = pytest.approx(entity["score"], abs=TOLERANCES[name])
        assert tagger({"id": stored["id"], "text": stored["text"]}).to_dict() == stored
