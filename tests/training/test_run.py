import importlib.metadata
import json
import re
from dataclasses import astuple

import pytest
import torch

from astral_allennlp.archive.manifest import Encoder, read_manifest
from astral_allennlp.corpus.reading import read_corpus
from tests import ROOT

ONE_EPOCH = {"trainer.num_epochs": 1, "data_loader.batch_sampler.min_batches": 0}
CONFIGS = ROOT / "training_configs"
GOOD = ["Ana/B-PER left Lima/B-LOC ."] * 3


@pytest.mark.parametrize(
    "config", sorted(str(path.relative_to(CONFIGS)) for path in CONFIGS.rglob("*.jsonnet"))
)
def test_every_shipped_config_trains_on_its_sample(train, config, capsys):
    overrides = {"dataset_reader.max_instances": 4, "test_data_path": None}
    # A student has a loader of its own, and shipped models have other encoders than the tests'.
    own = {
        "fast.jsonnet": {"trainer.num_epochs": 1, "data_loader.min_batches": 0},
        "small.jsonnet": ONE_EPOCH | {"trainer.warm_start": None},
        "small_multi.jsonnet": ONE_EPOCH | {"trainer.warm_start": None},
    }
    run = train(CONFIGS / config, own.get(config, ONE_EPOCH) | overrides | {"trainer.folds": 0})
    metrics = json.loads((run / "metrics.json").read_text())
    assert 0 < metrics["training_loss"] < float("inf")
    assert (run / "model.tar.gz").exists()
    assert "trains on the small bundled sample" in capsys.readouterr().out


def test_the_console_shows_progress_and_scores_and_the_log_has_the_rest(train, corpus, capsys):
    data = corpus(train=GOOD, dev=["Ana/B-PER takes aspirin/B-[red]DRUG"])
    run = train(overrides=ONE_EPOCH, ASTRAL_DATA=data)
    console = capsys.readouterr().out
    assert "epoch 1/1" in console
    assert "the type [red]DRUG is not in the training data" in console
    # One missed entity says little of recall: Student's t at one degree of freedom is 12.7.
    assert re.search(r"\[red]DRUG +0.00 \(0.0-100.0\) +0.00 \(0.0-99.8\) +0.00 \(", console)
    assert "sample" not in console
    assert len(console.splitlines()) < 40
    assert console.isascii() and not re.search(r"\r|\x1b| $", console, re.MULTILINE)
    assert "model.encoder.hidden_size = 24" in (run / "out.log").read_text()


def test_one_seed_gives_one_result_with_a_cold_cache_or_a_warm_one(train, corpus):
    data = corpus(train=GOOD, dev=GOOD)
    first, again, other = (
        torch.load(train(overrides=ONE_EPOCH, ASTRAL_DATA=data, ASTRAL_SEED=seed) / "best.th")
        for seed in (1, 1, 2)
    )
    torch.testing.assert_close(again, first, atol=0, rtol=0)
    assert not torch.equal(other["emissions.weight"], first["emissions.weight"])


@pytest.mark.parametrize("config", ["fixtures/tiny.jsonnet", "training_configs/lite.jsonnet"])
def test_awkward_words_and_a_very_long_sentence_are_trained_on_whole(train, tmp_path, config):
    awkward = ["", "\u3000", "\u00a0", "\u200b", "New York", "x" * 5000]
    records = [
        {"tokens": awkward, "ner_tags": ["O"] * 4 + ["B-LOC", "?"]},
        {"tokens": ["so"] * 2499 + ["Ana"], "ner_tags": ["O"] * 2499 + ["B-PER"]},
    ]
    for split in ("train", "dev"):
        (tmp_path / f"{split}.jsonl").write_text("\n".join(map(json.dumps, records)))
    run = train(config, ONE_EPOCH, ASTRAL_DATA=tmp_path)
    metrics = json.loads((run / "metrics.json").read_text())
    assert 0 < metrics["validation_loss"] < float("inf")
    assert "training_recall-PER" in metrics


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"train_data_path": "nowhere.conll"}, "nowhere.conll: there is no such file"),
        ({"trainer.num_epochs": 0}, "num_epochs must be at least 1"),
        ({"trainer.cuda_device": 99}, "there is no such GPU"),
        ({"model.dropout": 30}, "dropout probability has to be between 0 and 1"),
        ({"data_loader.batch_sampler.batch_size": 0}, "batch_size must be at least 1"),
        ({"trainer.num_epoch": 1}, "no option called num_epoch"),
        ({"model.dropuot": 0.1}, "dropuot"),
        ({"dataset_reader.encodign": "latin-1"}, "encodign"),
        ({"model.encoder.hiden_size": 3}, "hiden_size"),
        ({"modle.dropout": 0.1}, "modle"),
        ({"model.type": "astral_crf_taggr"}, "Did you mean astral_crf_tagger"),
        ({"model.adversary.type": "gaussian"}, "gaussian"),
        ({"model.encoder.input_dim": 7}, "pre_encoder's output must match encoder's input"),
        ({"model.pre_encoder.window": 4}, "the window must be odd"),
        ({"model.training_precision": "int4"}, "precision must be"),
        ({"model.text_field_embedder.token_embedders.pooled.pooling": "sum"}, "pooling must be"),
    ],
)
def test_a_mistake_in_the_config_gives_one_message(train, corpus, overrides, cause):
    with pytest.raises(SystemExit, match=cause):
        train(overrides=overrides, ASTRAL_DATA=corpus(train=GOOD, dev=GOOD))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Ana B-PER\nleft O\nLima\n. O\n", r"train.conll:3: "),
        ("", "train.conll: .*no labelled sentences"),
        ("So O\nit O\n\nGoes O\n", "no entities"),
    ],
)
def test_a_mistake_in_the_data_gives_one_message(train, tmp_path, content, cause):
    (tmp_path / "train.conll").write_text(content)
    with pytest.raises(SystemExit, match=cause):
        train(ASTRAL_DATA=tmp_path)


def test_ontonotes_trains_from_its_native_tree_on_all_eighteen_types(train, tmp_path):
    types = (
        "CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON "
        "PRODUCT QUANTITY TIME WORK_OF_ART"
    )
    rows = [f"nw/x 0 0 w{n} NN * - - - - ({label}) -\n" for n, label in enumerate(types.split())]
    for split in ("train", "development", "test"):
        file = tmp_path / split / "data/english/annotations/nw/x/00/x_0001.v4_gold_conll"
        file.parent.mkdir(parents=True)
        file.write_text("\n".join(["#begin document (nw/x); part 000", *rows, "#end document\n"]))
    run = train("training_configs/ontonotes.jsonnet", ONE_EPOCH, ASTRAL_DATA=tmp_path)
    metrics = json.loads((run / "metrics.json").read_text())
    assert all(f"test_recall-{label}" in metrics for label in types.split())


@pytest.mark.parametrize(
    ("overrides", "data", "read"),
    [
        ({"train_data_path": "train.conll"}, "", [("train", 20)]),
        ({"train_data_path": "train.conll"}, ".", [("train", 20)]),
        ({"validation_data_path": "other.conll"}, "train.conll", [("data", 20), ("data", 3)]),
        ({"validation_data_path": None}, "train.conll", [("data", 20)]),
        (
            {"train_data_path": "train.conll", "validation_data_path": "other.conll"},
            "",
            [("data", 20), ("data", 3)],
        ),
    ],
)
def test_overriding_some_paths_neither_scores_the_sample_nor_wastes_data(
    train, corpus, monkeypatch, capsys, overrides, data, read
):
    monkeypatch.chdir(corpus(train=GOOD[:1] * 20, other=GOOD))
    train(overrides={**ONE_EPOCH, **overrides}, ASTRAL_DATA=data)
    lines = re.findall(r"^(\w+): .*\((\d+) sentences", capsys.readouterr().out, re.MULTILINE)
    assert [(split, int(count)) for split, count in lines] == read


def test_integer_tags_train_with_their_labels_named(train, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"tokens": ["Ana", "left"], "ner_tags": [1, 0]}\n' * 9)
    run = train(overrides=ONE_EPOCH, ASTRAL_DATA=tmp_path, ASTRAL_LABELS="O,B-PER")
    assert "validation_recall-PER" in json.loads((run / "metrics.json").read_text())


def test_the_manifest_has_the_runs_data_and_scores(tiny_run, tiny_encoder):
    manifest = read_manifest(tiny_run / "model.tar.gz")
    metrics = json.loads((tiny_run / "metrics.json").read_text())
    assert manifest.encoders == (Encoder(tiny_encoder.name),)
    assert manifest.version == importlib.metadata.version("astral_allennlp")
    for split, summary in manifest.data.items():
        documents = read_corpus(CONFIGS.parent / f"fixtures/sample/{split}.conll").documents
        sentences = [sentence for document in documents for sentence in document.sentences]
        assert astuple(summary)[:4] == (
            len(documents),
            len(sentences),
            sum(len(sentence.words) for sentence in sentences),
            sum(len(sentence.spans) for sentence in sentences),
        )
    assert len({summary.sha256 for summary in manifest.data.values()}) == 3
    for split, prefix in (("dev", "best_validation_"), ("test", "test_")):
        scores = manifest.scores[split]
        assert scores.f1 == metrics[f"{prefix}f1-measure-overall"]
        assert scores.f1_interval[0] < scores.f1 < scores.f1_interval[1]
        assert scores.f1_by_type["PER"] == metrics[f"{prefix}f1-measure-PER"]
