import json
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

import astral_allennlp
from astral_allennlp.archive.config import without_training_paths
from astral_allennlp.archive.manifest import (
    Calibrator,
    Card,
    CreditedCorpus,
    Encoder,
    Estimate,
    Manifest,
    Promise,
    SplitScores,
    SplitSummary,
    read_manifest,
    stored_manifest,
)
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.errors import AstralError
from astral_allennlp.text.tokeniser import Tokeniser
from tests import ROOT, run_astral

ARCHIVES = ROOT / "fixtures/archives"
MANIFEST = Manifest(
    labels=("LOC", "PER"),
    tokeniser=Tokeniser("es"),
    encoders=(Encoder("org/encoder", "abc123"),),
    data={"train": SplitSummary(2, 30, 4000, 50, "f" * 64)},
    scores={"dev": SplitScores(0.5, 1.0, 2 / 3, (0.6, 0.75), {"PER": 0.5})},
    card=Card(
        "For tests.", "CC0", (CreditedCorpus("A corpus", "its makers", "CC0", "url"),), ("Small.",)
    ),
    version="1.2.3",
    calibration=Calibrator(0.5, -1.0, {"PER": 0.1}, entities=1200),
    thresholds={"PER": 0.75},
    promise=Promise("precision", 0.9, Estimate(0.95, 0.9, 0.98), Estimate(0.5, 0.4, 0.6)),
)


def info(*arguments):
    command = ["info", *map(str, arguments)]
    return run_astral(command).stdout


def repack(target, manifest):
    with unpacked(ARCHIVES / "lite.tar.gz") as folder:
        write_archive(Path(folder), target, manifest=manifest)
    return target


@pytest.mark.parametrize(("splits", "hold_out"), [(["train"], "none"), (["train", "dev"], None)])
def test_a_manifest_that_does_not_say_what_was_held_out_shows_it_by_its_data(splits, hold_out):
    stored = MANIFEST.to_dict()
    del stored["hold_out"]
    stored["data"] = dict.fromkeys(splits, stored["data"]["train"])
    assert Manifest.from_dict(stored).hold_out == hold_out


def test_a_manifest_is_stored_whole_and_info_shows_it(tmp_path):
    archive = repack(tmp_path / "model.tar.gz", MANIFEST)
    assert stored_manifest(archive) == MANIFEST
    shown = " ".join(info(tmp_path).split())
    assert "Types LOC, PER Encoder org/encoder, revision abc123" in shown
    assert "30 sentences, 4,000 words, 50 entities" in shown
    assert "66.7 (95% interval 60.0 to 75.0)" in shown and "A corpus, by its makers" in shown
    assert "on 1,200 entities Thresholds PER=0.75 Chosen for a precision of at least 90" in shown


def test_info_gives_an_inherited_cards_terms_but_not_its_limits(tmp_path):
    manifest = replace(MANIFEST, card=None, inherited_card=MANIFEST.card)
    assert stored_manifest(repack(tmp_path / "model.tar.gz", manifest)) == manifest
    shown = " ".join(info(tmp_path).split())
    assert shown.endswith("these sources Licence CC0 Source A corpus, by its makers (CC0)")


def test_a_manifest_of_format_1_has_no_calibration_and_no_thresholds():
    stored = MANIFEST.to_dict() | {"format_version": 1}
    del stored["calibration"], stored["thresholds"], stored["promise"], stored["inherited_card"]
    expected = replace(MANIFEST, calibration=None, thresholds={}, promise=None)
    assert Manifest.from_dict(stored) == expected


def test_the_same_model_gives_the_same_bytes(tmp_path):
    first, second = (repack(tmp_path / name, MANIFEST) for name in ("a.tar.gz", "b.tar.gz"))
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize(("name", "encoder"), [("astral", "tiny-encoder"), ("he_sun", None)])
def test_an_archive_without_a_manifest_has_one_derived(name, encoder):
    archive = ARCHIVES / f"{name}.tar.gz"
    described, tagger = json.loads(info(archive, "--json")), astral_allennlp.load(archive)
    assert tuple(described["labels"]) == tagger.labels
    assert read_manifest(archive).tokeniser == tagger.tokeniser
    rest = [described[key] for key in ("encoder", "scores", "data", "version")]
    assert rest == [encoder, {}, {}, None]


def test_a_manifest_is_derived_though_the_reader_is_given_by_its_name_alone(tmp_path):
    (tmp_path / "config.json").write_text('{"dataset_reader": "conll2003"}')
    (tmp_path / "vocabulary").mkdir()
    (tmp_path / "vocabulary/labels.txt").write_text("O\nB-PER\n")
    manifest = read_manifest(tmp_path)
    assert (manifest.labels, manifest.depth) == (("PER",), 1)


def test_a_new_archive_begins_with_its_manifest_and_names_no_folder_of_its_data(tiny_archive):
    with tarfile.open(tiny_archive) as archive:
        assert archive.getnames()[0] == "astral.json"
        for member in archive:
            assert str(ROOT).encode() not in archive.extractfile(member).read(), member.name
            assert not member.uname


def test_only_the_paths_that_loading_does_not_need_are_shortened():
    def config(data, vectors):
        embedder = {"pretrained_file": vectors, "model_name": "/models/mine"}
        return {"train_data_path": data, "test_data_path": None, "model": {"embedder": embedder}}

    full = config("/me/a=PER + /me/data::train", r"C:\me\glove.txt")
    assert without_training_paths(full) == config("a=PER + data::train", "glove.txt")


def test_a_later_format_or_backend_asks_for_an_upgrade(tmp_path):
    archive = repack(tmp_path / "model.tar.gz", replace(MANIFEST, backend="quantum"))
    with pytest.raises(AstralError, match="needs the backend 'quantum'. Upgrade"):
        astral_allennlp.load(archive)
    with pytest.raises(AstralError, match="is format 3.* Upgrade"):
        Manifest.from_dict({"format_version": 3})


@pytest.mark.parametrize(
    "content",
    [
        *("{", "[]", '{"format_version": 1}'),
        *(MANIFEST.to_json().replace("-1.0", intercept) for intercept in ("NaN", '"low"')),
        MANIFEST.to_json().replace('"PER": 0.75', '"PER": 75'),
    ],
    ids=lambda content: str(len(content)),
)
def test_a_damaged_manifest_gets_one_message(tmp_path, content):
    (tmp_path / "astral.json").write_text(content)
    with pytest.raises(AstralError, match="astral.json is damaged"):
        read_manifest(tmp_path)
