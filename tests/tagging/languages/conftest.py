from dataclasses import replace
from pathlib import Path

import pytest

from astral_allennlp.archive import location
from astral_allennlp.archive.manifest import Calibrator, read_manifest
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.archive.writing import write_archive
from tests import ROOT


@pytest.fixture(scope="session")
def stand_in_folder(tmp_path_factory):
    """Two copies of a tiny model. `multi` splits text in its own way, and scores everything 0.5."""
    folder, student = tmp_path_factory.mktemp("models"), ROOT / "fixtures/archives/student.tar.gz"
    manifest = read_manifest(student)
    hyphens = {keep: replace(manifest.tokeniser, keep_hyphens=keep) for keep in (False, True)}
    manifests = {
        "en": replace(manifest, tokeniser=hyphens[False], english_only=True),
        "multi": replace(manifest, tokeniser=hyphens[True], calibration=Calibrator(0, 0, {}, 10)),
    }
    with unpacked(student) as contents:
        for name, each in manifests.items():
            write_archive(Path(contents), folder / f"{name}.tar.gz", manifest=each)
    return folder


@pytest.fixture
def stand_ins(stand_in_folder, monkeypatch, tmp_path):
    """Makes those two the shipped models, and works in an empty folder."""
    monkeypatch.setattr(location, "SHIPPED_FOLDER", stand_in_folder)
    monkeypatch.chdir(tmp_path)
