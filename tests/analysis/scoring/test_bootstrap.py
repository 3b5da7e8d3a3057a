import pytest

from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.counts import Counts


@pytest.mark.parametrize(
    ("markup", "unit", "units"),
    [
        ("a\nb\n\nc", "documents", 2),
        ("a\nb\nc", "sentences", 3),
        ("a\n\nb\n\nc", "sentences", 3),
    ],
)
def test_documents_are_redrawn_where_there_are_any(transcript, markup, unit, units):
    bootstrap = Bootstrap.over(transcript(markup), 10)
    assert (bootstrap.unit, bootstrap.units) == (unit, units)


def test_entities_are_counted_in_their_own_document(transcript):
    gold = transcript("[a|X]\n[b|X]\n\n[c|X] d")
    predicted = transcript("[a|X]\nb\n\n[c|Y] [d|X]")
    counts = Bootstrap.over(gold, 10).count(gold.entities, predicted.entities)
    assert counts == [Counts(gold=2, found=1, correct=1), Counts(gold=1, found=2, correct=0)]


def test_resamples_without_a_rare_type_do_not_drag_its_interval_to_zero(evaluation):
    text = "[Ana|PER]" + "\nnothing" * 20
    assert evaluation(text, text).types["PER"].intervals.f1 == (1, 1)
