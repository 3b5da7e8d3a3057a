import numpy as np
from sklearn import metrics

from astral_allennlp.analysis.report.precision_recall import precision_recall_curve
from astral_allennlp.text.document import Span


def test_the_curve_is_sklearns_with_missed_entities_counted_in_recall():
    random = np.random.default_rng(0)
    scores = random.random(200).round(1)  # with many ties
    correct = random.random(200) < scores
    predicted = [Span(i, i + 1, "PER", score) for i, score in enumerate(scores)]
    missed = [Span(i, i + 1, "LOC") for i in range(50)]
    gold = [span for span, right in zip(predicted, correct, strict=True) if right] + missed

    curve = precision_recall_curve(gold, predicted)[::-1]
    precision, recall, thresholds = metrics.precision_recall_curve(correct, scores)
    expected = [thresholds, precision[:-1], recall[:-1] * correct.sum() / len(gold)]
    actual = [(point.threshold, point.precision, point.recall) for point in curve]
    np.testing.assert_allclose(np.transpose(actual), expected)


def test_there_is_no_curve_without_gold_or_with_an_entity_that_has_no_score():
    scored, unscored = Span(0, 1, "PER", 0.5), Span(1, 2, "PER")
    assert precision_recall_curve([], [scored]) == []
    assert precision_recall_curve([scored], [scored, unscored]) == []
