import json

import pytest
import torch

import astral_allennlp
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus.datasets import DataPaths
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers import crf  # noqa: F401 (registers the tagger)
from astral_allennlp.text.document import Sentence
from astral_allennlp.training import plan
from astral_allennlp.training.small_data.cross_validation import Example, hold_out_in_turn
from astral_allennlp.training.small_data.learner import Learner
from tests import ROOT

TINY = ROOT / "fixtures/tiny.jsonnet"
NAMES = [first + last for first in ("Ana", "Bo", "Cy", "Di", "Ed") for last in ("", "m", "sk", "t")]
SENTENCES = [f"so {name}/B-PER left" for name in NAMES]


@pytest.fixture
def run(tiny_encoder, tmp_path_factory):
    def train(data, **settings):
        folder = tmp_path_factory.mktemp("run")
        quick = {"encoder": tiny_encoder, "epochs": 2, "min_batches": 4}
        astral_allennlp.train(data, folder, TINY, **quick | settings)
        return folder

    return train


def metrics_of(run):
    return json.loads((run / "metrics.json").read_text())


def test_a_small_file_is_all_trained_on_and_cross_validated(run, corpus, capsys):
    folder = run(corpus(train=SENTENCES) / "train.conll", folds=2)
    manifest, metrics = read_manifest(folder / "model.tar.gz"), metrics_of(folder)
    assert {split: each.sentences for split, each in manifest.data.items()} == {"train": 20}
    assert metrics["best_epoch"] == 1
    (estimate,) = manifest.scores.values()
    assert estimate is manifest.scores["cross_validation"]
    assert estimate.f1 == metrics["best_validation_f1-measure-overall"] > 0.5
    assert estimate.f1_interval[0] < estimate.f1 <= estimate.f1_interval[1]
    assert manifest.calibration.entities >= 10
    shown = capsys.readouterr().out
    assert "20 entities held out so far" in shown and "warning" not in shown


def test_the_archive_offers_no_trained_on_sentence_as_dev(run, corpus, caplog):
    data = corpus(train=SENTENCES)
    reader = astral_allennlp.load(run(data, epochs=1, folds=0)).backend.reader
    assert not list(reader.read(f"{data}::dev"))
    assert "training holds none of it out" in caplog.text


def test_no_model_is_scored_on_a_sentence_that_it_was_trained_on(run, corpus, monkeypatch):
    calls = []

    def spy(method):
        def call(learner, model, instances, *rest):
            calls.append({each["metadata"]["words"] for each in instances})
            return method(learner, model, instances, *rest)

        monkeypatch.setattr(Learner, method.__name__, call)

    spy(Learner.fit), spy(Learner.predict)
    monkeypatch.setattr("astral_allennlp.training.run.ENOUGH_ENTITIES", 7)
    run(corpus(train=SENTENCES), epochs=1, min_batches=0, folds=5)
    # Five folds have four entities each, so two are enough. First comes dev, which is empty.
    assert list(map(len, calls)) == [0, 16, 4, 16, 4]
    assert calls[1].isdisjoint(calls[2]) and calls[3].isdisjoint(calls[4])


def test_cross_validation_leaves_the_model_as_it_would_have_been(run, corpus):
    data = corpus(train=SENTENCES)
    weights = [torch.load(run(data, folds=folds) / "best.th") for folds in (0, 2)]
    torch.testing.assert_close(*weights, atol=0, rtol=0)


@pytest.mark.parametrize(("enough", "epoch"), [(300, 2), (3, 0)])
def test_dev_chooses_the_epoch_only_if_it_is_large_enough(run, corpus, monkeypatch, enough, epoch):
    monkeypatch.setattr(plan, "ENOUGH_ENTITIES", enough)
    # No epoch finds this type, so on dev none is better than the first.
    data = corpus(train=SENTENCES, dev=["it was Lima/B-LOC"] * 3)
    folder = run(data, epochs=3, folds=0)
    assert metrics_of(folder)["best_epoch"] == epoch
    assert read_manifest(folder).data["train"].sentences == len(SENTENCES)
    last = torch.load(next(folder.glob("model_state_e3_*.th")))["emissions.weight"]
    assert torch.equal(torch.load(folder / "best.th")["emissions.weight"], last) == (epoch == 2)


def test_a_long_corpus_with_few_entities_still_holds_out_dev(run, corpus, monkeypatch):
    monkeypatch.setattr(plan, "MAX_SMALL_WORDS", 50)
    monkeypatch.setattr(Learner, "fit", None)
    manifest = read_manifest(run(corpus(train=SENTENCES)))
    assert manifest.data["train"].sentences + manifest.data["dev"].sentences == len(SENTENCES)
    assert list(manifest.scores) == ["dev"]


def config_for(data, **sections):
    paths = {"train_data_path": f"{data}::train", "validation_data_path": f"{data}::dev"}
    parts = {"dataset_reader": {"type": "astral_ner"}, "model": {"type": "astral_crf_tagger"}}
    return {**parts, **paths, **sections}


@pytest.mark.parametrize(
    "sections",
    [
        {"trainer": {"patience": 2}},
        {"trainer": {"learning_rate_scheduler": {"type": "reduce_on_plateau"}}},
        {"datasets_for_vocab_creation": ["train", "validation"]},
    ],
)
def test_a_config_that_needs_dev_keeps_it(corpus, sections):
    data = corpus(train=SENTENCES)
    assert plan.plan_run(config_for(data)).hold_out == "none"
    kept = plan.plan_run(config_for(data, **sections))
    assert kept == plan.Plan(DataPaths(f"{data}::train", f"{data}::dev", None))


def test_a_run_that_is_told_to_hold_out_nothing_has_no_empty_dev_to_choose_on(corpus):
    reader = {"type": "astral_ner", "hold_out": "none"}
    config = config_for(corpus(train=SENTENCES), dataset_reader=reader)
    assert plan.plan_run(config).for_allennlp(config)["validation_data_path"] is None


def test_a_corpus_with_a_dev_file_and_no_folds_leaves_the_readers_default(corpus):
    config = config_for(corpus(train=SENTENCES, dev=SENTENCES[:3]), trainer={"folds": 0})
    assert plan.plan_run(config).hold_out is None


def test_a_stock_reader_may_be_given_by_its_name_alone(corpus):
    config = config_for(corpus(train=SENTENCES), dataset_reader="conll2003")
    assert plan.plan_run(config).for_allennlp(config) == config


def test_planning_leaves_the_config_as_it_was(corpus):
    data = corpus(train=SENTENCES)
    config = config_for(data, trainer={"folds": 3})
    planned = plan.plan_run(config)
    assert planned.folds == 3 and planned.for_allennlp(config)["trainer"] == {}
    assert config == config_for(data, trainer={"folds": 3})


@pytest.mark.parametrize("how", ["start", "warm_start", "teacher"])
def test_a_model_that_may_know_the_answers_is_cross_validated_only_if_asked(corpus, how):
    own = str(ROOT / "fixtures/archives/lite.tar.gz")
    teaching = {"unlabelled_data_path": "", "max_words": 1, "batch_size": 1, "teacher": own}
    config = config_for(
        corpus(train=SENTENCES),
        model={"type": "astral_crf_tagger", "pretrained_file": own if how == "start" else None},
        trainer={"warm_start": {"warm_start": own}, "teacher": {"self_training": teaching}}.get(
            how, {}
        ),
    )
    planned = plan.plan_run(config)
    assert (planned.folds, planned.hold_out) == (0, "none") and "set folds=5" in planned.notice
    config["trainer"]["folds"] = 5
    assert plan.plan_run(config).folds == 5
    del config["trainer"]["folds"]
    corpus(train=["so zinc/B-CHEM melts", "so tin/B-CHEM melts"])
    assert plan.plan_run(config).folds == 5


def test_a_recovered_run_is_not_refused_the_data_that_it_began_with(corpus):
    config = config_for(corpus(train=SENTENCES))
    assert "reviewed" not in plan.plan_run(config).for_allennlp(config)["dataset_reader"]
    assert plan.plan_run(config, is_recovered=True).for_allennlp(config)["dataset_reader"][
        "reviewed"
    ]


@pytest.mark.parametrize("folds", [1, -1, 2.5, "many"])
def test_impossible_folds_are_refused(run, corpus, folds):
    with pytest.raises(AstralError, match="folds must be"):
        run(corpus(train=SENTENCES), folds=folds)


@pytest.mark.parametrize("documents", [1, 3, 12, 120])
def test_folds_score_each_sentence_once_and_never_train_on_a_copy_of_it(documents):
    examples = [
        Example({"metadata": {"document": n % documents}}, Sentence((f"w{n % 60}",)))
        for n in range(120)
    ]
    folds = list(hold_out_in_turn(examples, 5, seed=1))
    assert sorted(id(each) for _, held in folds for each in held) == sorted(map(id, examples))
    for training, held in folds:
        assert len(training) + len(held) == len(examples) and 18 <= len(held) <= 30
        assert {each.gold for each in training}.isdisjoint(each.gold for each in held)
        if documents >= 10:
            assert {each.document for each in training}.isdisjoint(e.document for e in held)
