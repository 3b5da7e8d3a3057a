import json
import re
from pathlib import Path

import pytest

from astral_allennlp.archive.config import encoder_names
from astral_allennlp.training import plan
from astral_allennlp.training.inputs import TrainingData
from astral_allennlp.training.launch import choose_config
from tests import ROOT

SAMPLE, CONFIGS = ROOT / "fixtures/sample", ROOT / "training_configs"
XLM_R = "FacebookAI/xlm-roberta-base"
SPANISH = ["Ana/B-PER no quiere viajar a Lima/B-LOC porque el tren llega muy tarde"] * 9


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
    ],
)
def test_a_setting_that_small_would_not_suit_keeps_the_default(given, caplog):
    assert chosen(SAMPLE, **given)[0] == "conll"
    assert not caplog.text


def test_a_large_english_corpus_starts_from_nothing(monkeypatch):
    monkeypatch.setattr(plan, "MAX_SMALL_WORDS", 1000)
    name, params = chosen(SAMPLE)
    assert (name, encoder_names(params)) == ("conll", ["FacebookAI/roberta-base"])


def test_a_small_corpus_in_another_language_starts_from_multi_and_is_told_so(corpus, caplog):
    for data, given, language in [
        (ROOT / "fixtures/sample_zh", {}, "any"),
        (corpus(train=SPANISH), {"encoder": XLM_R}, "any"),
        (SAMPLE, {"language": "es"}, "es"),
    ]:
        name, params = chosen(data, **given)
        assert (name, params["trainer"]["warm_start"]) == ("small_multi", "multi")
        assert (encoder_names(params), params["dataset_reader"]["language"]) == ([XLM_R], language)
    assert "starts from the weights of the shipped model `multi`" in caplog.text


def test_a_large_or_nested_corpus_in_another_language_gets_a_multilingual_encoder(
    corpus, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(plan, "MAX_SMALL_WORDS", 10)
    for data, given, config in [
        (corpus(train=SPANISH), {}, "conll"),
        (nested_file(tmp_path, 2), {"language": "es"}, "nested"),
    ]:
        name, params = chosen(data, **given)
        assert (name, encoder_names(params)) == (config, [XLM_R])
        assert "warm_start" not in params["trainer"] and '"restore_spacing": true' in json.dumps(
            params
        )
    assert caplog.text.count("not English, so the run takes the multilingual encoder") == 2


def test_an_encoder_or_a_config_that_is_named_runs_on_any_language(corpus, caplog):
    spanish = corpus(train=SPANISH)
    for config, given in (None, {"encoder": "FacebookAI/roberta-base"}), ("conll", {}):
        name, params = chosen(spanish, config, **given)
        assert (name, encoder_names(params)) == ("conll", ["FacebookAI/roberta-base"])
    assert not caplog.text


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
