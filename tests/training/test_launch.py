import json
import logging
import random
import signal
import sys
from dataclasses import fields
from pathlib import Path

import pandas
import pytest
import torch
from allennlp.common import Params
from allennlp.training import Checkpointer

import astral_allennlp
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus import datasets
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.training import config_choice, run_config
from tests import ROOT, run_astral

TINY = ROOT / "fixtures/tiny.jsonnet"
NAMES = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
RECORDS = [{"text": f"{name} left.", "label": [[0, len(name), "PER"]]} for name in NAMES]


@pytest.fixture
def quick(tiny_encoder):
    return {"config": TINY, "encoder": tiny_encoder, "epochs": 1, "min_batches": 0}


@pytest.fixture
def astral(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))

    def run(*arguments, config=("--config", TINY)):
        quick = [*config, f"--set=encoder={tiny_encoder}", "--set=min_batches=0"]
        command = ["train", "-o", "run", *map(str, [*quick, "--set=epochs=2", *arguments])]
        return run_astral(command)

    return run


def global_state():
    root = logging.getLogger()
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    seeds = random.getstate(), torch.get_rng_state().tolist()
    return list(root.handlers), root.level, sys.stdout, sys.excepthook, handlers, seeds


def test_records_train_twice_in_one_process_and_the_jsonnet_repeats_the_run(
    quick, allennlp, tmp_path
):
    before = global_state()
    tagger = astral_allennlp.train(RECORDS, tmp_path / "a", hidden_size=5, **quick)
    astral_allennlp.train(pandas.DataFrame(RECORDS), tmp_path / "b", hidden_size=5, **quick)
    assert global_state() == before
    assert tagger.labels == ("PER",) and tagger.path == tmp_path / "a/model.tar.gz"

    allennlp("train", tmp_path / "a/train.jsonnet", "-s", tmp_path / "c", ASTRAL_ENCODER="")
    first, *others = (torch.load(tmp_path / run / "best.th") for run in "abc")
    assert first["emissions.weight"].size(1) == 2 * 5 + 16
    for weights in others:
        torch.testing.assert_close(weights, first, rtol=0, atol=0)


def test_records_may_come_by_split_as_spacys_pairs_and_with_their_types(quick, tmp_path, capsys):
    pairs = [("Ana left Lima.", {"entities": [(0, 3, "PER"), (9, 13, "LOC")]})]
    data = {"train": pairs * 3, "dev": iter(pairs)}
    tagger = astral_allennlp.train(data, tmp_path, known_types=["LOC"], **quick)
    assert tagger.labels == ("LOC",)
    assert {s: d.sentences for s, d in read_manifest(tmp_path).data.items()} == {
        "train": 3,
        "dev": 1,
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"epohcs": 1}, "no setting called epohcs. Did you mean epochs"),
        ({"trainer.num_epochs": 1}, "Did you mean epochs"),
        ({"epochs": "ten"}, "epochs must be a number, not 'ten'"),
        ({"restore_case": "False"}, "must be true or false"),
        ({"config": "lit"}, "no config called lit. Did you mean lite"),
        ({"config": TINY.with_name("stock_crf_tagger.jsonnet")}, "Train it with `allennlp train`"),
        ({"data": "nowhere.conll"}, "nowhere.conll: there is no such file"),
        ({"data": [RECORDS[0], 3]}, "Record 2 must be a dict"),
        ({"data": [{"text": "So.", "label": []}] * 2}, "no entities"),
        (
            {"data": [{"tokens": ["Ana", "left"], "ner_tags": ["B-PER", "?"]}] * 2},
            "tag some words O",
        ),
        ({"start": "nowhere"}, "nowhere does not exist"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(quick, tmp_path, arguments, cause):
    with pytest.raises(AstralError, match=cause):
        astral_allennlp.train(**{"data": RECORDS, "output": tmp_path / "run", **quick, **arguments})
    assert not any(tmp_path.iterdir())


def test_the_jsonnet_keeps_what_variables_had_set(astral, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("ASTRAL_SEED", "7")
        astral("data.jsonl=PER", "--set", "pooling=none", "--language", "es")
    config = Params.from_file("run/train.jsonnet").as_dict(quiet=True)
    assert config == json.loads(Path("run/config.json").read_text())
    assert (config["random_seed"], config["dataset_reader"]["language"]) == (7, "es")


@pytest.mark.parametrize("command", ["astral", "allennlp"])
def test_a_small_file_is_parsed_once(command, astral, train, monkeypatch):
    parsed, parse = [], datasets.read_corpus
    monkeypatch.setattr(datasets, "read_corpus", lambda *a: parsed.append(a[0].name) or parse(*a))
    if command == "astral":  # with the default config, it also looks whether `small` suits the data
        monkeypatch.setattr(run_config, "DEFAULT_CONFIG", str(TINY))
        monkeypatch.setattr(config_choice, "encoder_names", lambda _: ["FacebookAI/roberta-base"])
        monkeypatch.setattr(config_choice, "is_small", lambda _: False)
        assert astral("data.jsonl", "--set=folds=0", config=()).exit_code == 0
    else:
        brief = {"trainer.folds": 0, "data_loader.batch_sampler.min_batches": 0}
        train(overrides=brief, ASTRAL_DATA="data.jsonl")
    assert parsed == ["data.jsonl"]


def test_a_refusals_advice_works_in_the_same_folder(astral):
    Path("old.conll").write_bytes("José B-PER\n\nAna B-PER\n".encode("cp1252"))
    with pytest.raises(AstralError, match="--encoding cp1252"):
        astral("old.conll")
    assert astral("old.conll", "--encoding", "cp1252").exit_code == 0


def test_a_models_output_is_trained_on_only_once_it_is_said_to_be_reviewed(astral):
    model = ROOT / "fixtures/archives/student.tar.gz"
    sample = ROOT / "fixtures/sample/unlabelled.jsonl"
    run_astral(["tag", str(sample), "--model", str(model), "-o", "tagged.jsonl"])
    with pytest.raises(AstralError, match="predictions.*--reviewed.*--unlabelled.*astral distill"):
        astral("tagged.jsonl")
    assert not Path("run").exists()
    assert astral("tagged.jsonl", "--reviewed", "--set=folds=0").exit_code == 0


def test_a_run_is_recovered_though_the_shipped_config_has_changed(tmp_path, monkeypatch):
    settings = {"epochs": 1, "min_batches": 0, "folds": 0}
    astral_allennlp.train(RECORDS, tmp_path, "lite", **settings)
    began_with, evaluate = (tmp_path / "config.json").read_text(), run_config.evaluate

    def of_a_later_release(jsonnet):
        config = evaluate(jsonnet)
        return config | {"random_seed": 99} if isinstance(config, dict) else config

    monkeypatch.setattr(run_config, "evaluate", of_a_later_release)
    astral_allennlp.train(RECORDS, tmp_path, "lite", recover=True, **settings)
    assert (tmp_path / "config.json").read_text() == began_with


def test_a_run_that_began_as_the_default_is_recovered_as_that(tmp_path, monkeypatch):
    settings = {"epochs": 1, "min_batches": 0, "folds": 0}
    monkeypatch.setattr(run_config, "DEFAULT_CONFIG", "lite")
    astral_allennlp.train(RECORDS, tmp_path, "lite", **settings)
    choice = config_choice.ConfigChoice("small_multi", "as a later release would choose")
    monkeypatch.setattr(config_choice, "better_than_default", lambda *arguments: choice)
    astral_allennlp.train(RECORDS, tmp_path, recover=True, **settings)
    assert "lite.jsonnet" in (tmp_path / "train.jsonnet").read_text()


def test_a_stopped_run_is_kept_until_it_is_recovered_or_replaced(astral, monkeypatch):
    save = Checkpointer.save_checkpoint

    def save_and_stop(self, trainer):
        save(self, trainer)
        signal.raise_signal(signal.SIGTERM)

    with monkeypatch.context() as patch:
        patch.setattr(Checkpointer, "save_checkpoint", save_and_stop)
        stopped = astral("data.jsonl")
    assert stopped.exit_code == 143 and "--recover" in stopped.output
    with pytest.raises(AstralError, match="already holds a run"):
        astral("data.jsonl")
    with pytest.raises(AstralError, match="settings that it began with"):
        astral("data.jsonl", "--recover", "--set", "epochs=3")
    recovered = astral("data.jsonl", "--recover").output
    assert "epoch 2/2" in recovered and "epoch 1/2" not in recovered
    with pytest.raises(AstralError, match="would overwrite"):
        astral("data.jsonl", "--force", "--start", "run")
    earlier = Path("run/model.tar.gz").read_bytes()
    Path("broken.jsonl").write_text("{")
    with pytest.raises(AstralError, match="broken.jsonl"):
        astral("broken.jsonl", "--force")
    assert Path("run/model.tar.gz").read_bytes() == earlier
    assert "epoch 1/1" in astral("data.jsonl", "--force", "--set", "epochs=1").output


@pytest.mark.parametrize("flag", ["--force", "--recover"])
def test_a_folder_that_is_no_run_is_never_touched(astral, flag):
    Path("run").mkdir()
    Path("run/config.json").write_text('{"trainer": "Ana"}')
    with pytest.raises(AstralError, match="is not a run's folder"):
        astral("data.jsonl", flag)
    assert [path.name for path in Path("run").iterdir()] == ["config.json"]


def test_every_reading_option_is_a_setting_that_reaches_the_reader():
    options = {field.name: f"my {field.name}" for field in fields(ReadOptions)}
    del options["unreviewed"]  # which training never reads
    config = run_config.evaluate(run_config.compose_config("lite", "data", None, options))
    reader = NerReader(**{name: config["dataset_reader"][name] for name in options})
    assert reader.options == ReadOptions(**options)


def test_an_encoder_is_refused_for_a_network_that_would_not_use_it(tmp_path):
    with pytest.raises(AstralError, match="has no encoder"):
        astral_allennlp.train([{"text": "Ana"}], tmp_path / "run", "lite", encoder="some/encoder")
