import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from astral_allennlp.archive.manifest import Calibrator
from astral_allennlp.labelling.thresholds import (
    CannotPromise,
    JudgedEntities,
    choose_threshold,
)
from astral_allennlp.text.document import Document, Sentence, Span


def simulate(random, documents, mentions=1, chances=(4, 0.6), names=5):
    """All the `mentions` of one name are right or wrong together.

    The scores are exactly calibrated. The model misses one more name in each document.
    """
    scores = random.beta(*chances, (documents, names)).round(4)
    is_gold = np.column_stack([random.random(scores.shape) < scores, [True] * documents])
    scores = np.column_stack([scores, [-1] * documents])
    numbers = np.arange(scores.size)
    columns = scores, is_gold, numbers // (names + 1), numbers
    return JudgedEntities(*(column.repeat(mentions) for column in columns))


def measured(judged, threshold):
    kept = judged.is_gold[judged.scores >= threshold]
    return {"precision": kept.mean(), "recall": kept.sum() / judged.is_gold.sum()}


@pytest.mark.parametrize(
    ("measure", "minimum", "mentions"),
    [("precision", 0.95, 1), ("precision", 0.95, 6), ("recall", 0.6, 6)],
)
def test_a_minimum_holds_on_new_documents_nine_times_in_ten_and_not_by_far(
    measure, minimum, mentions
):
    random, results = np.random.default_rng(0), []
    for _ in range(50):
        with suppress(CannotPromise):
            threshold, _ = choose_threshold(simulate(random, 300, mentions), measure, minimum)
            results.append(measured(simulate(random, 300, mentions), threshold)[measure])
    assert len(results) >= 45
    assert np.mean(np.array(results) >= minimum) >= 0.9
    assert np.mean(results) < minimum + 3 * np.std(results)


def test_no_threshold_passes_by_luck_where_the_scores_tell_nothing():
    random, promises = np.random.default_rng(0), 0
    for _ in range(40):
        judged = simulate(random, 200, chances=(2e4, 1e4 / 9.5))  # each is 0.95, give or take
        with suppress(CannotPromise):
            promises += bool(choose_threshold(judged, "precision", 0.95))
    assert promises <= 2


def test_the_promise_has_the_gold_datas_own_scores():
    judged = simulate(np.random.default_rng(0), 300)
    threshold, promise = choose_threshold(judged, "precision", 0.95)
    scores = {"precision": promise.precision.value, "recall": promise.recall.value}
    assert scores == pytest.approx(measured(judged, threshold))
    assert 0.95 <= promise.precision.low < promise.precision.value < promise.precision.high


def test_a_model_that_is_precise_enough_loses_no_entity():
    assert choose_threshold(simulate(np.random.default_rng(0), 300), "precision", 0.7)[0] == 0


def test_the_interval_of_independent_entities_is_wilsons_with_twice_the_variance():
    judged = JudgedEntities(np.ones(200), np.arange(200) < 150, np.zeros(200, int), np.arange(200))
    estimate = choose_threshold(judged, "precision", 0.5)[1].precision
    level = 2 * stats.norm.cdf(2**0.5 * stats.t.ppf(0.95, 199)) - 1
    expected = stats.binomtest(150, 200).proportion_ci(level, "wilsoncc")
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected), abs=1e-3)


@pytest.mark.parametrize("documents", ["one", "one for each mention"])
def test_six_mentions_of_a_name_count_as_one_however_the_documents_are_marked(documents):
    def interval(mentions):
        judged = simulate(np.random.default_rng(0), 300, mentions)
        numbers = np.arange(len(judged.names)) * (documents != "one")
        return replace(judged, documents=numbers).proportions("precision", [0.5])[0].interval()

    assert interval(6) == pytest.approx(interval(1), abs=0.002)


def test_a_promise_from_five_documents_in_which_names_recur_seldom_fails():
    random, held = np.random.default_rng(0), []
    for _ in range(60):
        gold, new = (simulate(random, 5, 4, (3, 0.3), names=80) for _ in range(2))
        with suppress(CannotPromise):
            threshold, _ = choose_threshold(gold, "precision", 0.9)
            held.append(measured(new, threshold)["precision"] >= 0.9)
    assert len(held) >= 30 and np.mean(held) >= 0.95


def test_the_gold_that_is_asked_for_is_usually_enough():
    random, enough = np.random.default_rng(0), []
    while len(enough) < 20:
        little = simulate(random, 15)
        with pytest.raises(CannotPromise) as refusal:
            choose_threshold(little, "precision", 0.95)
        if asked := re.search(r"which is ([\d.]+) times as much", str(refusal.value)):
            try:
                more = simulate(random, round(15 * float(asked[1])))
                enough.append(bool(choose_threshold(more, "precision", 0.95)))
            except CannotPromise:
                enough.append(False)
    assert np.mean(enough) >= 0.7


@pytest.mark.parametrize(("measure", "chances"), [("precision", (20, 20)), ("recall", (4, 0.6))])
def test_a_minimum_beyond_the_model_is_refused_with_one_that_would_pass(measure, chances):
    judged = simulate(np.random.default_rng(0), 300, chances=chances)
    with pytest.raises(CannotPromise, match="more gold would not help") as refusal:
        choose_threshold(judged, measure, 0.95)
    most = float(re.search(rf"--min-{measure} (0\.\d+)", str(refusal.value))[1])
    choose_threshold(judged, measure, most)
    with pytest.raises(CannotPromise):
        choose_threshold(judged, measure, most + 0.01)


def test_entities_are_grouped_by_document_and_by_name_and_partial_labels_are_respected():
    ana, lima = Span(0, 1, "PER", 0.9), Span(1, 2, "LOC", 0.9)
    first = Sentence(("Ana", "Lima"), (ana,), unknown=frozenset({1}))
    gold = [Document.from_sentences([each]) for each in (first, Sentence(("ANA", "Lima"), (lima,)))]
    judged = JudgedEntities.of(gold, [[ana, lima], [ana]], Calibrator(1, 0, {}, 0))
    assert judged.is_gold.tolist() == [True, False, True]
    assert (judged.scores >= 0).tolist() == [True, True, False]
    assert (judged.documents.tolist(), judged.names.tolist()) == ([0, 1, 1], [0, 0, 1])
