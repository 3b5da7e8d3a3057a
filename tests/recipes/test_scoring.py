"""How `en` and its peers are scored on raw text."""

from types import SimpleNamespace

from astral_allennlp.text.document import Sentence, Span
from recipes.en.benchmark import judge_redaction
from recipes.scoring import Gold, score


def test_articles_possessives_and_unknown_words_count_on_neither_side():
    words = ("The", "Alps", "hid", "Ana", "'s", "Io", "from", "Acme")
    spans = Span(1, 2, "LOC"), Span(3, 5, "PER"), Span(7, 8, "ORG")
    gold = Gold.of([Sentence(words, spans, unknown=frozenset({5}))])
    found = [Span(0, 8, "LOC"), Span(13, 16, "PER"), Span(20, 22, "LOC")]
    assert [gold.text[span.start : span.end] for span in found] == ["The Alps", "Ana", "Io"]
    scores = score([gold], [found], {"PER", "ORG", "LOC"})
    assert (scores.precision, scores.recall) == (1, 2 / 3)
    assert scores.f1_by_type == {"LOC": 1, "ORG": 0, "PER": 1}


def test_a_name_that_is_partly_hidden_counts_as_left():
    gold = Gold.of([Sentence(("Ana", "Silva-Paz", ",", "of", "Lima"), (Span(0, 2, "PER"),))])
    redacted = SimpleNamespace(
        text="[PER]-Paz , of [PER]", entities=[Span(0, 5, "PER"), Span(15, 20, "PER")]
    )
    # For each word, whether it is a name's and whether it is hidden.
    expected = [(True, True), (True, False), (False, False), (False, True)]
    assert list(judge_redaction(gold, redacted)) == expected
