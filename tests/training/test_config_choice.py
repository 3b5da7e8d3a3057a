import json
import re
from pathlib import Path

import pytest

from astral_allennlp.training import plan
from astral_allennlp.training.inputs import TrainingData
from astral_allennlp.training.launch import choose_config
from tests import ROOT

SAMPLE, CONFIGS = ROOT / "fixtures/sample", ROOT / "training_configs"


def chosen(data, config=None, start=None, **settings):
    """The name of the config that would run, and what it evaluates to."""
    inputs = TrainingData.gather(data, None, None, Path("nowhere"))
    jsonnet, params = choose_config(config, inputs, start, settings)
    return Path(re.search('import "(.*)"', jsonnet)[1]).stem, params


def nested_file(folder, depth):
    spans = [[0, 2 * end - 1, "ORG"] for end in range(1, depth + 1)]
    path = folder / "nested.jsonl"
    path.write_text(json.dumps({"text": "a " * 30, "label": spans}))
    return path


def test_a_small_english_corpus_starts_from_en_and_is_told_so(caplog):
    name, params = chosen(SAMPLE, epochs=2, seed=3)
    assert (name, params["trainer"]["warm_start"]) == ("small", "en")
    assert "starts from the weights of the shipped model `en`" in caplog.text


@pytest.mark.parametrize("config", ["conll", "wnut"])
def test_a_config_that_is_named_is_the_one_that_runs(config, tmp_path, caplog):
    start = ROOT / "fixtures/archives/lite.tar.gz"
    assert chosen(SAMPLE, config)[0] == chosen(nested_file(tmp_path, 2), config)[0] == config
    assert (chosen(SAMPLE, config, start)[0], chosen(SAMPLE, None, start)[0]) == (
        config,
        "continued",
    )
    assert not caplog.text


@pytest.mark.parametrize(
    "given",
    [
        {"warm_start": None},
        {"hidden_size": 64},
        {"encoder": "FacebookAI/xlm-roberta-base"},
        {"language": "es"},
    ],
)
def test_a_setting_that_small_would_not_suit_keeps_the_default(given, caplog):
    assert chosen(SAMPLE, **given)[0] == "conll"
    assert not caplog.text


def test_a_corpus_that_is_not_small_or_not_english_starts_from_nothing(corpus, monkeypatch):
    assert chosen(ROOT / "fixtures/sample_zh")[0] == "conll"
    assert chosen(corpus(train=["Ana/B-PER no va a Lima/B-LOC en tren"] * 9))[0] == "conll"
    monkeypatch.setattr(plan, "MAX_SMALL_WORDS", 1000)
    assert chosen(SAMPLE)[0] == "conll"


@pytest.mark.parametrize(("deepest", "depth"), [(2, 4), (6, 6), (20, 16)])
def test_nested_labels_take_nested_with_enough_layers_and_say_so(tmp_path, caplog, deepest, depth):
    name, params = chosen(nested_file(tmp_path, deepest), hidden_size=7)
    assert (name, params["model"]["depth"]) == ("nested", depth)
    assert params["model"]["encoder"]["hidden_size"] == 7
    assert f"{deepest - 1} of the entities lie inside" in caplog.text and "`nested`" in caplog.text


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.jsonnet")), ids=lambda path: path.stem)
def test_a_config_that_starts_from_nothing_takes_500_updates_however_small_the_corpus(path):
    params = chosen(SAMPLE, path)[1]
    loader, trainer = params["data_loader"], params["trainer"]
    updates = trainer["num_epochs"] * loader.get("batch_sampler", loader)["min_batches"]
    assert updates >= 500 or trainer.get("warm_start")
