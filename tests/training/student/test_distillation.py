import json
import shutil
import tarfile
from dataclasses import replace
from unittest import mock

import pytest
import torch

import astral_allennlp
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus import datasets
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.labelling.calibrating import copy_with_manifest
from astral_allennlp.plugin.opening import open_backend
from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.training.student import distillation
from astral_allennlp.training.student import report as distillation_report
from astral_allennlp.training.student.distillation import distill
from astral_allennlp.training.student.report import f1_of
from astral_allennlp.training.student.teacher_labels import TeacherLabels, label
from tests import ROOT

FIXTURES = ROOT / "fixtures"
SAMPLE, ARCHIVES = FIXTURES / "sample", FIXTURES / "archives"
LITE = ARCHIVES / "lite.tar.gz"
SMALL = {"hidden_size": 32, "piece_dim": 16, "epochs": 1, "min_batches": 40, "learning_rate": 0.01}


def documents(path):
    return read_corpus(path).documents


def entities(sentences):
    return {(s.words, span) for s in sentences for span in s.spans}


def sentences_of(documents):
    return [sentence for document in documents for sentence in document.sentences]


@pytest.fixture(scope="module", autouse=True)
def brief_timing():
    with mock.patch.multiple(distillation_report, _TIMED_SECONDS=0, _TIMED_BATCH_WORDS=1):
        yield


@pytest.fixture(scope="module")
def distilled(tmp_path_factory):
    """The teacher carries its encoder, which is nowhere else. The text is all of the sample."""
    run = tmp_path_factory.mktemp("distilled") / "run"
    texts = sorted(SAMPLE.glob("*.conll"))
    teacher = ARCHIVES / "astral.tar.gz"
    with mock.patch.object(distillation, "log") as log:
        report = distill(teacher, texts, run, [str(SAMPLE)], settings=SMALL)
    return run, report, [call.args[0] for call in log.info.call_args_list]


@pytest.fixture
def prepared(monkeypatch, tmp_path):
    """Gives the splits and the settings that a student would be trained with."""

    class StopError(Exception):
        pass

    def stop(corpora, _output, _config, _start, settings, **_):
        raise StopError(corpora, settings)

    def prepare(*arguments, data=(), **options):
        monkeypatch.setattr(distillation, "train_archive", stop)
        with pytest.raises(StopError) as stopped:
            distill(*arguments, tmp_path / "run", data, **options)
        corpora, settings = stopped.value.args
        return {split: corpus.documents for split, corpus in corpora.items()}, settings

    return prepare


def test_the_scores_that_it_prints_are_those_of_the_two_models(distilled):
    run, comparison, _ = distilled
    gold = documents(SAMPLE / "test.conll")
    for name, model in ("teacher", ARCHIVES / "astral.tar.gz"), ("student", run):
        found = entities(sentences_of(label(astral_allennlp.load(model), gold)))
        right = entities(sentences_of(gold))
        f1 = comparison.f1[name]
        assert f1.value == pytest.approx(2 * len(found & right) / (len(found) + len(right)))
        assert 0 < f1.interval[0] < f1.value < f1.interval[1]
        assert str(f1) in str(comparison)
    assert comparison.f1["student"].value == pytest.approx(read_manifest(run).scores["test"].f1)


def test_it_trains_on_no_sentence_of_dev_or_test(distilled):
    run, _, news = distilled
    trained = {s.words for s in sentences_of(documents(run / "records/train.jsonl"))}
    held_out = [
        s for split in ("dev", "test") for s in sentences_of(documents(SAMPLE / f"{split}.conll"))
    ]
    assert trained.isdisjoint(sentence.words for sentence in held_out)
    assert any("also in dev or test" in line for line in news)


def test_a_student_needs_no_encoder_and_names_no_folder(distilled):
    manifest = read_manifest(archive := distilled[0] / "model.tar.gz")
    assert (manifest.backend, manifest.encoders) == ("onnx", ())
    with tarfile.open(archive) as members:
        assert "/" not in members.extractfile("config.json").read().decode()


def test_a_run_that_starts_from_a_student_has_both_forms_too(distilled, corpus, tmp_path_factory):
    data = corpus(train=["Take Aspirin/B-DRUG in Lima ."] * 4, dev=["Take Aspirin/B-DRUG now ."])
    run = tmp_path_factory.mktemp("continued") / "run"
    settings = {"epochs": 1, "min_batches": 25, "learning_rate": 0.01, "folds": 0}
    tagger = astral_allennlp.train(data, run, start=distilled[0], **settings)
    assert read_manifest(tagger.path).backend == "onnx"
    assert tagger("Take Aspirin now.").tags[1] == "B-DRUG"
    text = documents(SAMPLE / "dev.conll")
    by_onnx, by_torch = (
        [span for prediction in backend.predict(text) for span in prediction.spans]
        for backend in (tagger.backend, open_backend(tagger.path, "cpu", "auto"))
    )
    assert by_onnx == by_torch and {span.label for span in by_onnx} > {"DRUG"}
    assert [s.score for s in by_onnx] == pytest.approx([s.score for s in by_torch], abs=1e-4)


def test_with_no_gold_it_holds_out_text_and_keeps_to_the_teachers_thresholds(prepared, tmp_path):
    strict = tmp_path / "strict.tar.gz"
    copy_with_manifest(LITE, strict, replace(read_manifest(LITE), thresholds={"PER": 1}))
    splits, settings = prepared(strict, [SAMPLE / "train.conll"])
    train, dev = (sentences_of(splits[split]) for split in ("train", "dev"))
    assert 0 < len(dev) < len(train) / 2 and len(dev + train) == 387
    found = entities(
        sentences_of(label(astral_allennlp.load(LITE), documents(SAMPLE / "train.conll")))
    )
    assert {span.label for _, span in found - entities(train + dev)} == {"PER"}
    assert entities(train + dev) < found
    assert (settings["encoder"], settings["gold_documents"]) == (None, 0)


def test_the_teacher_completes_gold_that_lacks_some_of_its_types(prepared):
    splits, settings = prepared(LITE, [SAMPLE / "unlabelled.jsonl"], data=[f"{SAMPLE}=PER"])
    gold = documents(SAMPLE / "train.conll")
    found = entities(sentences_of(splits["train"][: settings["gold_documents"]]))
    people = {each for each in entities(sentences_of(gold)) if each[1].label == "PER"}
    assert {each for each in found if each[1].label == "PER"} == people
    teachers = entities(sentences_of(label(astral_allennlp.load(LITE), gold)))
    assert set() < found - people < teachers
    assert "test" not in splits


def test_a_chinese_teacher_labels_characters(prepared):
    splits, _ = prepared(ARCHIVES / "he_sun.tar.gz", [FIXTURES / "sample_zh/unlabelled.jsonl"])
    assert {len(word) for document in splits["train"] for word in document.words} == {1}


def test_a_teacher_tags_a_passage_once_and_another_teacher_anew(monkeypatch, tmp_path):
    monkeypatch.setenv("ASTRAL_CACHE", str(tmp_path))
    text, teacher = documents(SAMPLE / "train.conll")[:5], astral_allennlp.load(LITE)
    TeacherLabels(teacher, "auto").label(text[:3])
    again = TeacherLabels(astral_allennlp.load(shutil.copy(LITE, tmp_path / "copy.tar.gz")), "auto")
    assert again.missing(text) == list(text[3:])
    assert again.label(text) == label(teacher, text)
    other = TeacherLabels(astral_allennlp.load(ARCHIVES / "calibrated.tar.gz"), "auto")
    assert other.missing(text) == list(text)


def test_f1_leaves_out_the_types_that_gold_does_not_label():
    words, person = ("Ana", "left", "Lima", "Bo"), Span(0, 1, "PER")
    gold = Sentence(words, (person, Span(3, 4, "PER")), known_types=frozenset({"PER"}))
    found = Sentence(words, (person, Span(2, 3, "LOC")))
    assert f1_of([Document("", (gold,))], [Document("", (found,))]).value == 2 * 1 / (2 + 1)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("Ana left Lima.", {}, "too little text"),
        ("it is. so it was.\n\nand it is.", {}, "finds no entity"),
        ("Ana left. Bo came.", {"settings": {"epoch": 2}}, "no setting called epoch"),
        ("Ana left. Bo came.", {"data": [str(FIXTURES / "sample_zh")]}, "teacher knows only"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_run(tmp_path, text, options, cause):
    (tmp_path / "notes.txt").write_text(text)
    with pytest.raises(AstralError, match=cause):
        distill(LITE, [tmp_path / "notes.txt"], tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_it_never_replaces_its_teacher_or_adds_to_its_text(distilled, tmp_path):
    with pytest.raises(AstralError, match="would overwrite"):
        distill(distilled[0], [SAMPLE / "train.conll"], distilled[0], force=True)
    (tmp_path / "notes.txt").write_text("Ana left Lima.")
    with pytest.raises(AstralError, match="inside the input folder"):
        distill(LITE, [tmp_path], tmp_path / "run")


def test_a_student_trains_on_documents_and_as_it_would_on_their_copy(
    allennlp, tmp_path, monkeypatch
):
    run, again, quick = tmp_path / "run", tmp_path / "again", SMALL | {"min_batches": 1}
    with monkeypatch.context() as patch:
        patch.setattr(datasets, "read_corpus", None)
        distill(LITE, [SAMPLE / "dev.conll"], run, settings=quick)
        distill(LITE, [SAMPLE / "dev.conll"], run, settings=quick, recover=True)
        with pytest.raises(AstralError, match="the data and settings that it began with"):
            distill(LITE, [SAMPLE / "test.conll"], run, settings=quick, recover=True)
    allennlp("train", run / "train.jsonnet", "-s", again, ASTRAL_ENCODER="")
    weights = (torch.load(folder / "best.th") for folder in (run, again))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_a_student_splits_text_as_its_teacher_does_and_a_bad_setting_destroys_nothing(
    tmp_path, caplog
):
    texts = [f"Amara Lindgren read https://a.example/my-long-trip-{n} in Oslo." for n in range(30)]
    (text := tmp_path / "links.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts))
    run, quick = tmp_path / "run", SMALL | {"min_batches": 1}
    distill(LITE, [text], run, settings=quick)
    assert read_manifest(run).tokeniser == read_manifest(LITE).tokeniser
    assert "has no MISC" in caplog.text
    with pytest.raises(AstralError, match="stages must be lists"):
        distill(LITE, [text], run, settings=quick | {"stages": [1, 2]}, force=True)
    with (
        mock.patch("torch.nn.Linear", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        distillation.train_archive(SAMPLE, run, "lite", None, {}, force=True)
    assert (run / "model.tar.gz").exists()
