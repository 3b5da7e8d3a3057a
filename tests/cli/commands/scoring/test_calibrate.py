import json
import tarfile
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

import astral_allennlp
from astral_allennlp.archive.manifest import Manifest, SplitScores, SplitSummary, read_manifest
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.corpus.datasets import Dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError
from astral_allennlp.labelling.calibrating import TaggedGold, read_gold, refuse_a_suspicious_score
from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.text.tokeniser import Tokeniser
from tests import ROOT

FIXTURES = ROOT / "fixtures"
LITE = str(FIXTURES / "archives/lite.tar.gz")
CALIBRATED = str(FIXTURES / "archives/calibrated.tar.gz")
TRAIN, DEV = (str(FIXTURES / f"sample/{split}.conll") for split in ("train", "dev"))


def members(archive):
    with tarfile.open(archive) as tar:
        return {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}


def test_the_new_archive_scores_on_the_gold_data_what_was_printed(astral):
    printed = astral("calibrate", LITE, DEV, "--min-recall", "0.2", "-o", "new.tar.gz").stdout
    astral("tag", DEV, "--model", "new.tar.gz", "-o", "found.jsonl")
    scores = json.loads(astral("score", DEV, "found.jsonl", "--json").stdout)
    manifest = read_manifest(Path("new.tar.gz"))
    assert min(manifest.thresholds.values()) > 0
    assert manifest.promise.precision.value == pytest.approx(scores["precision"])
    assert manifest.promise.recall.value == pytest.approx(scores["recall"])
    for shown in printed, astral("info", "new.tar.gz").stdout:
        assert f"Recall {100 * scores['recall']:.1f} (90% interval" in " ".join(shown.split())


def test_every_member_is_kept_and_earlier_thresholds_are_not(astral, tmp_path):
    with unpacked(CALIBRATED) as folder:
        Path(folder, "graphs").mkdir()
        Path(folder, "graphs/network.bin").write_bytes(b"more")
        write_archive(Path(folder), tmp_path / "old.tar.gz", include=["graphs"])
    printed = astral("calibrate", "old.tar.gz", str(FIXTURES / "sample"), "-o", "new.tar.gz").stdout
    old, new = members("old.tar.gz"), members("new.tar.gz")
    manifest = json.loads(new["astral.json"])
    assert (manifest["thresholds"], manifest["promise"]) == ({}, None) and "are gone" in printed
    assert new == old | {"astral.json": new["astral.json"]}


def test_an_unfinished_run_gives_an_archive_without_its_logs(astral, tmp_path):
    with tarfile.open(LITE) as archive:
        archive.extractall("run", filter="data")
    Path("run/weights.th").rename("run/best.th")
    Path("run/out.log").write_text("private")
    astral("calibrate", "run", DEV, "-o", "new.tar.gz")
    assert members("new.tar.gz").keys() == {"astral.json", *members(LITE)}


@pytest.mark.parametrize(
    ("declared", "judged"),
    [("", "LOC ORG PER"), ("=PER,LOC", "LOC PER"), ("=PER,MISC", "MISC PER")],
)
def test_only_the_types_that_the_gold_labels_are_judged(astral, declared, judged):
    Path("gold.conll").write_text(Path(DEV).read_text().replace("-MISC", "-DRUG"))
    astral("calibrate", LITE, f"gold.conll{declared}", "--min-recall", "0.1", "-o", "new.tar.gz")
    assert list(read_manifest(Path("new.tar.gz")).thresholds) == judged.split()


def test_a_type_that_the_model_lacks_is_not_counted_as_missed(tmp_path):
    (path := tmp_path / "gold.conll").write_text("Ana B-PER\ntook O\nzinc B-DRUG\n")
    (document,) = read_gold([Dataset(path)], Manifest(("LOC", "PER"), Tokeniser()), ReadOptions())
    (sentence,) = document.sentences
    assert (sentence.spans, sentence.known_types) == ((Span(0, 1, "PER"),), {"PER"})


@pytest.mark.parametrize("gold", [TRAIN, "train.jsonl", f"{TRAIN}=PER", f"{DEV} + {TRAIN}"])
def test_the_training_data_is_refused_however_it_is_given(astral, tiny_run, gold):
    astral("convert", TRAIN, "train.jsonl", "--to", "tokens")
    with pytest.raises(AstralError, match="The model was trained on .*train"):
        astral("calibrate", str(tiny_run), gold, "-o", "new.tar.gz")
    assert not Path("new.tar.gz").exists()


def test_a_file_that_training_divided_into_train_and_dev_is_refused(tmp_path):
    (path := tmp_path / "all.conll").write_text("Ana B-PER\nleft O\n\n" * 10)
    train, dev = SplitSummary(1, 9, 18, 9, ""), SplitSummary(1, 1, 2, 1, "")

    def read(dev):
        manifest = Manifest(("PER",), Tokeniser(), data={"train": train, "dev": dev})
        return read_gold([Dataset(path)], manifest, ReadOptions())

    assert read(replace(dev, words=3))
    with pytest.raises(AstralError, match="The model was trained on"):
        read(dev)


@pytest.mark.parametrize(
    ("dev_f1", "right", "is_refused"),
    [(1.0, 20, False), (0.97, 20, True), (0.8, 19, True), (0.8, 17, False)],
)
def test_a_score_far_above_the_held_out_ones_is_refused(dev_f1, right, is_refused):
    sentence = Sentence(("Ana", "left"), (Span(0, 1, "PER"),))
    found = [sentence.spans] * right + [(Span(0, 2, "PER"),)] * (20 - right)
    gold = TaggedGold([Document.from_sentences([sentence] * 20)], found)
    scores = {"dev": SplitScores(0.7, 0.7, 0.7, (0.6, dev_f1))}
    with pytest.raises(AstralError, match="trained on.*--unseen") if is_refused else nullcontext():
        refuse_a_suspicious_score(gold, Manifest(("PER",), Tokeniser(), scores=scores))


def test_gold_that_the_model_gets_right_is_taken_only_if_it_is_said_to_be_unseen(astral):
    astral("tag", DEV, "--model", LITE, "-o", "found.jsonl")
    astral("convert", "found.jsonl", "own.conll", "--reviewed")
    with pytest.raises(AstralError, match="--unseen"):
        astral("calibrate", LITE, "own.conll", "-o", "new.tar.gz")
    assert "Wrote" in astral("calibrate", LITE, "own.conll", "--unseen", "-o", "new.tar.gz").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([DEV, "--min-precision", "0.99"], "precision of 0.99 cannot be promised"),
        ([DEV, "--min-precision", "95"], "above 0 and below 1, such as 0.95, not 95"),
        ([DEV, "--min-precision", "0.9", "--min-recall", "0.9"], "holds one minimum"),
        ([DEV, "-o", LITE], "would overwrite"),
        ([DEV, "-o", "one.conll"], "exists and is not a .tar.gz"),
        (["one.conll"], "fewer than 10 entities"),
        (["other.conll"], "no entity of the model's types.* Its own are DRUG"),
        (["absent.conll"], "no such file"),
    ],
)
def test_a_refusal_writes_nothing(astral, tmp_path, arguments, message):
    Path("one.conll").write_text("Ana B-PER\nleft O\n")
    Path("other.conll").write_text("Take O\naspirin B-DRUG\n")
    with pytest.raises(AstralError, match=message):
        astral("calibrate", LITE, *arguments, *["-o", "new.tar.gz"] * ("-o" not in arguments))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["one.conll", "other.conll"]


def test_exporting_keeps_the_calibration_and_the_thresholds(astral):
    astral("export", CALIBRATED, "exported.tar.gz")
    assert read_manifest(Path("exported.tar.gz")) == read_manifest(Path(CALIBRATED))
    assert min(astral_allennlp.load("exported.tar.gz").thresholds.values()) > 0
