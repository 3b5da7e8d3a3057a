"""Each test fails without the patch that it names."""

import json
import random
import shutil
import sys
import tarfile
from fractions import Fraction

import pytest
import torch
from allennlp.models.archival import archive_model, load_archive

from astral_allennlp.errors import AstralError


@pytest.mark.parametrize("seed", range(10))
def test_a_cut_or_bit_flipped_archive_is_refused(tiny_archive, tmp_path, seed):
    whole = tiny_archive.read_bytes()
    at = random.Random(seed).randrange(100, len(whole))
    for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
        (tmp_path / "model.tar.gz").write_bytes(damaged)
        with pytest.raises(AstralError, match="is not a whole model archive"):
            load_archive(tmp_path / "model.tar.gz")


def test_nothing_is_written_outside_the_unpacking_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../escaped"))
    with pytest.raises(AstralError, match="outside"):
        load_archive(tmp_path / "model.tar.gz")
    assert [path.name for path in tmp_path.iterdir()] == ["model.tar.gz"]


@pytest.fixture
def run(tiny_run, tmp_path):
    return shutil.copytree(tiny_run, tmp_path / "run")


def test_the_config_is_not_evaluated(run):
    config = run / "config.json"
    config.write_text(config.read_text() + " + {home: std.extVar('HOME')}")
    with pytest.raises(AstralError, match="not JSON"):
        load_archive(run)


@pytest.mark.parametrize(
    ("reader", "cause"),
    [
        ({"type": "bystander.Reader"}, "add --include-package"),
        ({"type": "fractions.Fraction"}, "add --include-package"),
        ({"type": "astral_ner", "options": {"trust_remote_code": True}}, "asks to run code"),
    ],
)
def test_the_config_can_import_and_call_nothing(run, monkeypatch, reader, cause):
    (run / "bystander.py").touch()
    monkeypatch.syspath_prepend(run)
    config = json.loads((run / "config.json").read_text())
    (run / "config.json").write_text(json.dumps({**config, "dataset_reader": reader}))
    with pytest.raises(AstralError, match=cause):
        load_archive(run)
    assert "bystander" not in sys.modules


def test_overrides_and_imported_classes_still_work(run):
    overrides = {"dataset_reader.type": "astral_allennlp.plugin.data.reader.NerReader"}
    assert load_archive(run, overrides=overrides).dataset_reader.scheme == "BIOES"


def test_no_object_is_unpickled(run):
    torch.save({"weight": Fraction(1, 2)}, run / "best.th")
    with pytest.raises(AstralError, match="other than tensors"):
        load_archive(run)


def test_a_stop_while_archiving_leaves_the_earlier_archive(run, monkeypatch):
    before = (run / "model.tar.gz").read_bytes()
    monkeypatch.setattr(tarfile.TarFile, "addfile", lambda *_, **__: sys.exit())
    with pytest.raises(SystemExit):
        archive_model(run)
    assert (run / "model.tar.gz").read_bytes() == before


def test_evaluate_imports_no_data_loader(run, allennlp, monkeypatch):
    (run / "bystander.py").touch()
    monkeypatch.syspath_prepend(run)
    config = json.loads((run / "config.json").read_text())
    config["validation_data_loader"] = {"type": "bystander.Loader"}
    (run / "config.json").write_text(json.dumps(config))
    with pytest.raises(SystemExit, match="add --include-package"):
        allennlp("evaluate", run, config["test_data_path"])
    assert "bystander" not in sys.modules


def test_an_archive_that_expands_without_measure_is_refused(tmp_path):
    (tmp_path / "zeros").write_bytes(bytes(20 << 20))
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "zeros", "weights.th")
    with pytest.raises(AstralError, match="expands over 200 times"):
        load_archive(tmp_path / "model.tar.gz")
