import random
from dataclasses import replace

import pytest
from seqeval.metrics import classification_report
from sklearn.metrics import f1_score

from astral_allennlp.corpus.schemes import decode, encode, read_tags
from astral_allennlp.plugin.taggers.metric import SpanF1

TAGS = ["O", "O", "O", "B-PER.NAM", "I-PER.NAM", "B-PER.NOM", "I-PER.NOM", "B-LOC.NAM"]


def score(predicted, gold, words="abcdefgh", metric=None):
    metric = metric or SpanF1()
    metric(list(map(decode, predicted)), [read_tags(words[: len(g)], g, "BIO") for g in gold])
    return metric.get_metric(reset=True)


@pytest.fixture(params=range(3))
def taggings(request):
    rng = random.Random(request.param)
    gold = [rng.choices(TAGS, k=rng.randint(1, 8)) for _ in range(200)]
    return [[rng.choice([tag, tag, rng.choice(TAGS)]) for tag in tags] for tags in gold], gold


def test_span_scores_equal_seqevals(taggings):
    predicted, gold = taggings
    ours, theirs = score(predicted, gold), classification_report(gold, predicted, output_dict=True)
    nominal = theirs["PER.NOM"]
    rows = {"overall": theirs["micro avg"], "LOC.NAM": theirs["LOC.NAM"], "nominal": nominal}
    for row, expected in rows.items():
        assert ours[f"precision-{row}"] == pytest.approx(expected["precision"])
        assert ours[f"recall-{row}"] == pytest.approx(expected["recall"])
        assert ours[f"f1-measure-{row}"] == pytest.approx(expected["f1-score"])


def test_per_word_f1_equals_scikit_learns_over_bio_tags(taggings):
    predicted, gold = (
        [tag for tags in tagging for tag in encode(decode(tags), len(tags))] for tagging in taggings
    )
    expected = f1_score(gold, predicted, labels=sorted(set(gold) - {"O"}), average="micro")
    assert score(*taggings)["f1-measure-per-word"] == pytest.approx(expected)


def test_unseen_recall_leaves_out_what_was_learned():
    metric = SpanF1()
    metric.learn([read_tags("a", ["B-X"], "BIO")])
    scores = score([["B-X", "B-X", "O"]], [["B-X", "B-X", "B-X"]], metric=metric)
    assert (scores["recall-overall"], scores["recall-unseen"]) == (2 / 3, 1 / 2)


def test_what_a_question_mark_hides_is_neither_right_nor_wrong():
    gold = [["B-X", "O", "?", "O", "B-X", "?"]]
    scores = score([["B-X", "O", "B-Y", "O", "B-X", "I-X"]], gold)
    assert (scores["precision-overall"], scores["recall-overall"]) == (1, 1)


def test_no_entities_at_all_score_zero():
    assert score([["O"]], [["O"]])["f1-measure-overall"] == 0


def test_a_type_that_the_file_does_not_label_is_neither_right_nor_wrong():
    gold = replace(read_tags("abc", ["B-X", "O", "O"], "BIO"), known_types=frozenset("XZ"))
    metric = SpanF1()
    metric([decode(["B-X", "B-Y", "B-Z"])], [gold])
    scores = metric.get_metric(reset=True)
    assert scores["precision-overall"] == 1 / 2 and "precision-Y" not in scores


def test_the_interval_resamples_whole_documents_if_there_are_several():
    right, wrong = decode(["B-X"]), decode(["B-Y"])
    gold, predicted = [read_tags("a", ["B-X"], "BIO")] * 400, [right] * 200 + [wrong] * 200

    def width(documents):
        metric = SpanF1()
        metric(predicted, gold, documents)
        scores = metric.get_metric(reset=True)
        return (
            scores["interval-high-f1-measure-overall"] - scores["interval-low-f1-measure-overall"]
        )

    # F1 is here the share of right units, whose 95% interval is 2 × 1.96 × √(0.25 / units) wide.
    assert width([n // 4 for n in range(400)]) == pytest.approx(1.96 / 10, rel=0.15)
    assert width([0] * 400) == pytest.approx(1.96 / 20, rel=0.15)
