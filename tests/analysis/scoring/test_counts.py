from astral_allennlp.analysis.scoring.counts import Counts
from astral_allennlp.text.document import Span


def test_a_span_is_correct_only_with_its_start_end_and_type():
    gold = [Span(0, 2, "PER"), Span(3, 4, "LOC"), Span(5, 6, "LOC"), Span(7, 8, "ORG")]
    counts = Counts.of(gold, [Span(0, 2, "PER", 0.9), Span(3, 4, "ORG"), Span(5, 7, "LOC")])
    assert counts == Counts(gold=4, found=3, correct=1)
    assert (counts.precision, counts.recall, counts.f1) == (1 / 3, 1 / 4, 2 / 7)


def test_no_entities_score_zero():
    assert (Counts().precision, Counts().recall, Counts().f1) == (0, 0, 0)
