from astral_allennlp.plugin.taggers.metric import Measurement, SpanF1, SpanScores
from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.training.score_table import score_table, scores_of


def test_a_long_name_of_a_type_is_shown_whole():
    spans = (Span(0, 1, "z" * 90),)
    metric = SpanF1()
    metric([spans], [Sentence(("rash",), spans=spans)], documents=[0])
    assert "z" * 90 in score_table("test", metric.finish())


def test_a_table_is_plain_text_with_the_types_first_and_no_trailing_spaces():
    rows = {"overall": Measurement(0.5, (0.25, 0.75)), "人名": Measurement(1)}
    scores = SpanScores(rows, {**rows, "unseen": Measurement(0)}, rows)
    assert score_table("dev", scores).splitlines() == [
        "dev              precision             recall                 F1",
        "人名                100.00             100.00             100.00",
        "overall  50.00 (25.0-75.0)  50.00 (25.0-75.0)  50.00 (25.0-75.0)",
        "unseen                                   0.00",
    ]


def test_a_stock_tagger_has_its_overall_scores():
    metrics = {"precision-overall": 1.0, "recall-overall": 0.25, "f1-measure-overall": 0.4}
    assert scores_of(object(), metrics).to_metrics() == metrics
    assert scores_of(object(), {"accuracy": 1.0}) is None
