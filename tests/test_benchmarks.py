"""The scripts that rebuild the docs' figures still run. Nothing here judges a time."""

import json
import logging
import runpy
import sys

import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.text.document import Sentence
from tests import ROOT

TINY = f"{ROOT}/fixtures/tiny.jsonnet"
STUDENT = ROOT / "fixtures/archives/student.tar.gz"
UNLABELLED = ROOT / "fixtures/sample/unlabelled.jsonl"


@pytest.fixture
def data(tmp_path, monkeypatch):
    """One document of the sample, as all three splits. A tiny model soon has it by heart."""
    text = (ROOT / "fixtures/sample/dev.conll").read_text(encoding="utf-8")
    (folder := tmp_path / "data").mkdir()
    for split in ("train", "dev", "test"):
        document = text.split("-DOCSTART- O")[1].strip()
        (folder / f"{split}.conll").write_text(document, encoding="utf-8")
    monkeypatch.setenv("ASTRAL_DATA", str(folder))
    return folder


@pytest.fixture
def benchmark(tiny_encoder, data, tmp_path, monkeypatch, capsys):
    """Runs a script in this process, which spares each the seconds that importing torch takes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setenv("ASTRAL_ENCODER", str(tiny_encoder))
    # The scripts change these, and monkeypatch puts them back.
    monkeypatch.setenv("ASTRAL_SEED", "1")
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    monkeypatch.setattr(logging.getLogger(), "level", logging.getLogger().level)

    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        capsys.readouterr()
        try:
            runpy.run_path(str(ROOT / "benchmarks" / script), run_name="__main__")
        except SystemExit as exit:
            assert not exit.code
        return capsys.readouterr()

    return run


def test_an_experiment_prints_the_mean_of_its_runs_and_repeats_none(benchmark, tmp_path):
    arguments = "runs", f"{TINY}{{epochs: 1, min_batches: 1}}", "--seeds=2"
    first, again = (benchmark("experiment.py", *arguments) for _ in range(2))
    runs = [json.loads(path.read_text()) for path in tmp_path.glob("runs/*/seed-*/metrics.json")]
    assert f"| {50 * sum(run['test_f1-measure-overall'] for run in runs):.2f} ± " in first.out
    assert "seed 2" in first.err
    assert (again.out, "seed" in again.err) == (first.out, False)


def test_a_run_tuned_on_dev_is_scored_on_test_without_training_again(benchmark, tmp_path):
    no_test_split = "test_data_path: null"
    configs = [f"{TINY}{{epochs: 1, min_batches: 1, {more}}}" for more in ("", no_test_split)]
    benchmark("experiment.py", "later", *configs, "--seeds=1", "--dev-only")
    assert "seed 1" not in benchmark("experiment.py", "later", *configs, "--seeds=1").err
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
    assert f"| {config} | 1 |" in benchmark("experiment.py", "runs", config, "--seeds=1").out


def test_partial_labels_trains_on_each_kind_of_tags(benchmark, data, tmp_path):
    table = benchmark("partial_labels.py", data, "runs", "--seeds=1", "--epochs=1").out
    assert "| hidden as ? | 1 |" in table
    whole, unknown, outside = (path.read_text() for path in sorted(tmp_path.glob("runs/train-*")))
    assert whole.count('"O"') < outside.count('"O"')
    assert unknown.count('"O"') < whole.count('"O"')


def test_the_server_answers_every_client_as_the_batch_does(benchmark):
    records = ROOT / "fixtures/sample/unlabelled.jsonl"
    report = benchmark(
        "server.py", ROOT / "fixtures/archives/lite.tar.gz", records, "--rounds=1"
    ).out
    assert "failed requests: 0 of 5" in report
    assert "other tags than the batch's: 0" in report


def test_robustness_changes_the_words_and_keeps_the_entities(benchmark, data, tmp_path):
    table = benchmark(
        "robustness.py", "runs", TINY + "{epochs: 10, min_batches: 4}", "--seeds=1"
    ).out
    whole, _typos, lower, _swapped = map(float, table.splitlines()[2].split("|")[3:-1])
    assert whole > lower

    def words_and_labels(path):
        sentences = [s for document in read_corpus(path).documents for s in document.sentences]
        return [s.words for s in sentences], [span.label for s in sentences for span in s.spans]

    words, labels = words_and_labels(data / "test.conll")
    for name in ("typos", "lower-case", "swapped-names"):
        changed, kept = words_and_labels(tmp_path / f"runs/{name}.jsonl")
        assert (changed != words, kept) == (True, labels)


def test_the_adversary_is_plotted_from_each_epoch_of_a_run(benchmark, tmp_path):
    config = f"{TINY}{{epochs: 3, min_batches: 1}}"
    benchmark("adversary.py", "plot", "runs", "curves.png", config, "--seeds=1")
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    (metrics,) = tmp_path.glob("runs/*/seed-1/metrics.json")
    assert "test_f1-measure-overall" not in json.loads(metrics.read_text())


def test_spacy_learns_from_our_splits(data, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import beside_spacy

    beside_spacy.write_docbins(data, tmp_path)
    result = beside_spacy.run_spacy(tmp_path, "en", seed=1, epochs=30)
    assert result.metrics["test_f1-measure-overall"] > 0.1


def test_the_race_finds_a_models_f1_draws_it_and_profiles_a_student(benchmark, tmp_path):
    table = "| tiny-2 | CoNLL-03 | 11.1 |\n| **`tiny`** | CoNLL-03 | 55.5 | 1 to 2 |"
    (tmp_path / "scores.md").write_text(table)
    options = f"--ours=tiny={STUDENT}", "--transformers", "--scores=scores.md", "--words=20"
    report = benchmark("tagging.py", UNLABELLED, "out", *options, "--rounds=1").out
    assert "| tiny | 55.5 |" in report and "| Decoding |" in report
    assert (tmp_path / "out/f1-against-speed.png").read_bytes().startswith(b"\x89PNG")


def test_bulk_tags_ten_times_the_words_with_one_worker_and_with_two(benchmark):
    table = benchmark("bulk.py", UNLABELLED, "out", f"--model={STUDENT}", "--words=900").out
    small, large, shared = (row.split(" | ")[:2] for row in table.splitlines()[1:])
    assert (small[1], large[1], shared) == ("1", "1", [large[0], "2"])
    assert small[0] != large[0]


def test_the_nested_model_is_scored_and_raced_beside_the_flat_one_and_spancat(benchmark, data):
    small = "--settings={epochs: 1, min_batches: 1, hidden_size: 8, folds: 0}"
    table = benchmark(
        "nested.py", "score", data, "runs", small, "--seeds=1", "--spacy-epochs=1"
    ).out
    assert [row.split(" | ")[0] for row in table.splitlines()[2:5]] == [
        "| nested",
        "| flat",
        "| spancat",
    ]
    assert " to " in benchmark("nested.py", "speed", data, "runs", small, "--rounds=1").out


def test_the_simulated_annotator_stops_nearest_to_its_budget_of_words(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from few_labels import up_to

    sentences = [Sentence(("w",) * length) for length in (4, 4, 6, 1)]
    assert [len(up_to(words, sentences[:1], sentences[1:])) for words in (5, 10, 11)] == [1, 2, 3]


def test_detection_counts_the_records_that_auto_would_give_to_multi(tmp_path, capsys):
    texts = "They said that Ana left", "She was with them", "Ana fuhr mit dem Zug nach Lima", "Oslo"
    rows = ("".join(f"{word} O\n" for word in text.split()) for text in texts)
    (file := tmp_path / "mixed.conll").write_text("\n".join(rows))
    runpy.run_path(str(ROOT / "benchmarks/detection.py"))["main"]([file], str(STUDENT), compare=0)
    assert "| mixed.conll | 4 | 0.00% | 25.00% |" in capsys.readouterr().out


def test_the_simulation_of_intervals_prints_both_tables(capsys):
    runpy.run_path(str(ROOT / "benchmarks/intervals.py"))["main"](intervals=1, calibrations=1)
    printed = capsys.readouterr().out
    assert "| 100 | recur |" in printed and "| 5 | 900 |" in printed
