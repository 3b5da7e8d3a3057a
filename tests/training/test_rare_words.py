import io
import json
import shutil
import tarfile
from zlib import crc32

import pytest
import torch
from allennlp.training import Checkpointer

import astral_allennlp
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.core.astral.memory import word_key
from astral_allennlp.deploy.export import export_model
from astral_allennlp.errors import AstralError
from astral_allennlp.training.rare_words import _distinct_texts

QUICK = {"epochs": 1, "min_batches": 12, "folds": 0}
RARE = ["Zyxwv", "Quenby", "Pratchk", "Okonjo"]


def document(*names, place="Lima"):
    words = [word for name in names for word in (name, "left", place)]
    return {"tokens": words, "ner_tags": ["B-PER", "O", "B-LOC"] * len(names)}


#: One name is used once, one often in one document, one in many copies, and one in four documents.
RECORDS = [
    document("Zyxwv"),
    document(*["Quenby"] * 9),
    *[document("Pratchk")] * 9,
    *(document("Okonjo", place=f"Port{n}") for n in range(4)),
    *(document("Ana", place=f"Port{n}") for n in range(5)),
]


def members(archive):
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def weights(archive):
    return torch.load(io.BytesIO(members(archive)["weights.th"]))


def remembered(archive):
    (keys,) = (each for name, each in weights(archive).items() if name.endswith("memory.keys"))
    return {word for word in [*RARE, "Ana", "left"] if word_key(word) in keys.tolist()}


def spelt(archive):
    content = b"".join(members(archive).values()).lower()
    return {word for word in RARE if word.lower().encode() in content}


@pytest.fixture(scope="module")
def lite(tmp_path_factory):
    data = {"train": RECORDS, "dev": RECORDS}
    return astral_allennlp.train(data, tmp_path_factory.mktemp("run"), "lite", **QUICK).path


def test_an_archive_neither_spells_nor_remembers_a_rare_word(lite):
    assert not spelt(lite) and remembered(lite) == {"Ana", "left"}
    assert {"ana", "left"} <= set(members(lite)["vocabulary/tokens.txt"].decode().split())


def test_it_learns_as_it_would_have_and_one_keeps_every_word(lite, tmp_path):
    data = {"train": RECORDS, "dev": RECORDS}
    whole = astral_allennlp.train(data, tmp_path, "lite", min_documents=1, **QUICK).path
    assert spelt(whole) == {"Quenby", "Pratchk", "Okonjo"} and remembered(whole) >= set(RARE)
    learned = (
        {k: v for k, v in weights(each).items() if ".memory." not in k} for each in (lite, whole)
    )
    torch.testing.assert_close(*learned, rtol=0, atol=0)


def test_the_runs_scores_are_those_of_its_archive(lite, allennlp, tmp_path):
    allennlp("evaluate", lite, lite.parent / "records/dev.jsonl", "--output-file", tmp_path / "m")
    stored, run = (
        json.loads(p.read_text()) for p in (tmp_path / "m", lite.parent / "metrics.json")
    )
    assert stored["loss"] == pytest.approx(run["best_validation_loss"], rel=1e-5)
    assert stored["f1-measure-overall"] == read_manifest(lite).scores["dev"].f1


def test_a_run_keeps_its_start_models_words_and_adds_no_rare_one(lite, tmp_path):
    records = [document("Zyxwv", place=f"Bay{n}") for n in range(3)]
    later = astral_allennlp.train(records, tmp_path, start=lite, **QUICK).path
    assert not spelt(later) and remembered(later) == {"Ana", "left"}
    assert members(later)["vocabulary/tokens.txt"].startswith(
        members(lite)["vocabulary/tokens.txt"]
    )


def test_the_archive_of_a_stopped_run_has_none_either(tmp_path, monkeypatch):
    save = Checkpointer.save_checkpoint

    def stop_at_the_second(self, trainer):
        if trainer._epochs_completed == 2:
            raise KeyboardInterrupt
        save(self, trainer)

    monkeypatch.setattr(Checkpointer, "save_checkpoint", stop_at_the_second)
    with pytest.raises(KeyboardInterrupt):
        astral_allennlp.train(RECORDS, tmp_path, "lite", epochs=2, min_batches=0, folds=0)
    archive = tmp_path / "model.tar.gz"
    assert not spelt(archive) and remembered(archive) == {"Ana", "left"}


def test_what_is_made_from_a_run_that_was_killed_has_none_either(lite, tmp_path):
    run = shutil.copytree(lite.parent, tmp_path / "run", ignore=shutil.ignore_patterns("*.gz"))
    assert "quenby" in (run / "vocabulary/tokens.txt").read_text().split()
    export_model(run, exported := tmp_path / "exported.tar.gz")
    records = [document("Ana", place=f"Bay{n}") for n in range(3)]
    later = astral_allennlp.train(records, tmp_path / "later", start=run, **QUICK).path
    for archive in exported, later:
        assert not spelt(archive) and b"\nleft\n" in members(archive)["vocabulary/tokens.txt"]


def test_a_chinese_model_keeps_no_rare_character_or_bigram(tmp_path):
    texts = [f"{name}去北京{n}" for name, count in (("龘靐", 4), ("王伟", 6)) for n in range(count)]
    records = [{"tokens": list(t), "ner_tags": ["B-PER", "I-PER", *"OOOO"]} for t in texts]
    tagger = astral_allennlp.train(records, tmp_path, "weibo", epochs=1, min_batches=0, folds=0)
    stored = b"".join(v for k, v in members(tagger.path).items() if k != "weights.th").decode()
    assert "王伟" in stored and not set("龘靐").intersection(stored)


def test_a_student_trains_no_row_that_only_a_rare_word_reads(tmp_path):
    def table(**settings):
        folder = tmp_path / str(settings)
        tagger = astral_allennlp.train(RECORDS, folder, "fast", encoder=None, **QUICK | settings)
        return next(v for k, v in weights(tagger.path).items() if k.endswith("hashed.weight"))

    changed = (table(weight_decay=0) != table(learning_rate=0)).any(1)
    rows = {word: crc32(word.lower().encode()) % len(changed) for word in [*RARE, "Ana", "left"]}
    assert {word for word, row in rows.items() if changed[row]} == {"Ana", "left"}


@pytest.mark.parametrize(("documents", "texts"), [(1, 30), (9, 30), (10, 10)])
def test_with_few_documents_each_sentence_counts_as_one(documents, texts):
    instances = [{"metadata": {"document": n % documents}, "tokens": [f"w{n}"]} for n in range(30)]
    assert len(_distinct_texts(instances)) == texts


def test_an_impossible_setting_is_refused(tmp_path):
    with pytest.raises(AstralError, match="min_documents must be a whole number"):
        astral_allennlp.train(RECORDS, tmp_path / "run", "lite", min_documents=0)
