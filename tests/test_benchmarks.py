"""The scripts that rebuild the docs' figures still run. Nothing here judges a time."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from astral_allennlp.corpus.reading import read_corpus

ROOT = Path(__file__).parent.parent


@pytest.fixture
def benchmark(tiny_encoder, tmp_path):
    def run(script, *arguments):
        done = subprocess.run(
            [sys.executable, ROOT / "benchmarks" / script, *arguments],
            cwd=tmp_path,
            env={**os.environ, "ASTRAL_ENCODER": str(tiny_encoder)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr[-3000:]
        return done

    return run


def test_an_experiment_prints_the_mean_of_its_runs_and_repeats_none(benchmark, tmp_path):
    arguments = "runs", f"{ROOT}/fixtures/tiny.jsonnet{{epochs: 1}}", "--seeds=2"
    first, again = (benchmark("experiment.py", *arguments) for _ in range(2))
    runs = [json.loads(path.read_text()) for path in tmp_path.glob("runs/*/seed-*/metrics.json")]
    assert f"| {50 * sum(run['test_f1-measure-overall'] for run in runs):.2f} ± " in first.stdout
    assert "seed 2" in first.stderr
    assert (again.stdout, "seed" in again.stderr) == (first.stdout, False)


def test_a_run_tuned_on_dev_is_scored_on_test_without_training_again(benchmark, tmp_path):
    own = f'train_data_path: "{ROOT}/fixtures/sample/dev.conll"'  # which has no test split
    configs = [f"{ROOT}/fixtures/tiny.jsonnet{{epochs: 1, {more}}}" for more in ("", own)]
    benchmark("experiment.py", "later", *configs, "--seeds=1", "--dev-only")
    assert "seed 1" not in benchmark("experiment.py", "later", *configs, "--seeds=1").stderr
    benchmark("experiment.py", "direct", *configs, "--seeds=1")

    def test_metrics(out):
        for path in sorted(tmp_path.glob(f"{out}/*/seed-1/result.json")):
            metrics = json.loads(path.read_text())["metrics"]
            yield {name: value for name, value in metrics.items() if name.startswith("test_")}

    assert list(test_metrics("later")) == list(map(pytest.approx, test_metrics("direct")))
    assert sorted(map(bool, test_metrics("later"))) == [False, True]


def test_an_experiment_knows_the_stock_models(benchmark):
    config = f"{ROOT}/training_configs/ablations/stock_crf_tagger.jsonnet"
    config += "{epochs: 1, min_batches: 1, hidden_size: 8}"
    assert f"| {config} | 1 |" in benchmark("experiment.py", "runs", config, "--seeds=1").stdout


def test_partial_labels_trains_on_each_kind_of_tags(benchmark, tmp_path):
    data = ROOT / "fixtures/sample"
    table = benchmark("partial_labels.py", data, "runs", "--seeds=1", "--epochs=1").stdout
    assert "| hidden as ? | 1 |" in table
    whole, unknown, outside = (path.read_text() for path in sorted(tmp_path.glob("runs/train-*")))
    assert whole.count('"O"') < outside.count('"O"')
    assert unknown.count('"O"') < whole.count('"O"')


def test_the_server_answers_every_client_as_the_batch_does(benchmark, tiny_archive):
    records = ROOT / "fixtures/sample/unlabelled.jsonl"
    report = benchmark("server.py", tiny_archive, records, "--rounds=1").stdout
    assert "failed requests: 0 of 5" in report
    assert "other tags than the batch's: 0" in report


def test_robustness_changes_the_words_and_keeps_the_entities(benchmark, tmp_path, monkeypatch):
    monkeypatch.setenv("ASTRAL_DATA", str(ROOT / "fixtures/sample"))
    table = benchmark("robustness.py", "runs", f"{ROOT}/fixtures/tiny.jsonnet", "--seeds=1").stdout
    whole, _typos, lower, _swapped = map(float, table.splitlines()[2].split("|")[3:-1])
    assert whole > lower

    def words_and_labels(path):
        sentences = [s for document in read_corpus(path).documents for s in document.sentences]
        return [s.words for s in sentences], [span.label for s in sentences for span in s.spans]

    words, labels = words_and_labels(ROOT / "fixtures/sample/test.conll")
    for name in ("typos", "lower-case", "swapped-names"):
        changed, kept = words_and_labels(tmp_path / f"runs/{name}.jsonl")
        assert (changed != words, kept) == (True, labels)


def test_the_adversary_is_plotted_from_each_epoch_of_a_run(benchmark, tmp_path):
    config = f"{ROOT}/fixtures/tiny.jsonnet{{epochs: 3}}"
    benchmark("adversary.py", "plot", "runs", "curves.png", config, "--seeds=1")
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    (metrics,) = tmp_path.glob("runs/*/seed-1/metrics.json")
    assert "test_f1-measure-overall" not in json.loads(metrics.read_text())


def test_spacy_learns_from_our_splits(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import beside_spacy

    beside_spacy.write_docbins(ROOT / "fixtures/sample", tmp_path)
    result = beside_spacy.run_spacy(tmp_path, "en", seed=1, epochs=10)
    assert result.metrics["test_f1-measure-overall"] > 0.1
