import random

import pytest

from astral_allennlp.analysis.scoring.mistakes import Kind, Unpaired, confusion, find_mistakes
from astral_allennlp.text.document import Span


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ("[a b|X] c", "[a b|X] c", []),
        ("[a b|X] c", "a b c", [Kind.MISSED]),
        ("a b c", "[a b|X] c", [Kind.SPURIOUS]),
        ("[a b|X] c", "[a b|Y] c", [Kind.WRONG_TYPE]),
        ("[a b|X] c", "a [b c|X]", [Kind.WRONG_BOUNDARY]),
        ("[a b|X] c", "a [b c|Y]", [Kind.BOTH]),
        ("[a b|X] c", "[a|X] [b|X] c", [Kind.WRONG_BOUNDARY]),
        ("[a|X] b [c|X]", "[a b c|X]", [Kind.WRONG_BOUNDARY]),
        ("[a b|X] c", "[a|X] [b|Y] c", [Kind.BOTH]),
        ("[a b|X] c", "a b [c|X]", [Kind.MISSED, Kind.SPURIOUS]),
    ],
)
def test_each_difference_has_one_kind(evaluation, gold, predicted, kinds):
    assert [mistake.kind for mistake in evaluation(gold, predicted).mistakes] == kinds


def test_entities_that_touch_without_a_space_do_not_overlap():
    mistakes = find_mistakes([Span(0, 2, "X")], [Span(2, 4, "X")])
    assert [mistake.kind for mistake in mistakes] == [Kind.MISSED, Kind.SPURIOUS]


def test_the_confusion_matrix_tells_a_wrong_type_from_a_wrong_boundary(transcript):
    gold = transcript("[a|X] [b|X] [c d|X] [e|Y] f").entities
    predicted = transcript("[a|X] [b|Y] [c|Y] d e [f|X]").entities
    assert confusion(gold, find_mistakes(gold, predicted)) == {
        ("X", "X"): 1,
        ("X", "Y"): 1,
        ("X", Unpaired.OVERLAP): 1,
        (Unpaired.OVERLAP, "Y"): 1,
        ("Y", Unpaired.NOTHING): 1,
        (Unpaired.NOTHING, "X"): 1,
    }


@pytest.mark.parametrize("seed", range(10))
def test_the_confusion_matrix_counts_every_entity_once(seed):
    generator = random.Random(seed)

    def entities():
        cuts = sorted(generator.sample(range(100), 60))
        bounds = zip(cuts, cuts[1:], strict=False)
        return [Span(*b, generator.choice("XY")) for b in bounds if generator.random() < 0.6]

    gold, predicted = entities(), entities()
    cells = confusion(gold, find_mistakes(gold, predicted))
    for side, own in enumerate([gold, predicted]):
        for label in "XY":
            total = sum(count for cell, count in cells.items() if cell[side] == label)
            assert total == sum(entity.label == label for entity in own)


def test_nested_entities_keep_the_confusion_matrix_summing_to_their_counts():
    gold = [Span(0, 9, "ORG"), Span(5, 9, "LOC"), Span(10, 12, "ORG"), Span(10, 12, "LOC")]
    mistakes = find_mistakes(gold, [Span(10, 12, "PER")])
    assert [each.kind for each in mistakes] == [Kind.MISSED, Kind.MISSED, Kind.WRONG_TYPE]
    rows = [label for label, _ in confusion(gold, mistakes).elements()]
    assert sorted(rows) == sorted(span.label for span in gold)


def test_equal_extents_are_paired_before_those_that_overlap():
    gold = [Span(0, 12, "ORG"), Span(8, 12, "LOC")]
    mistakes = find_mistakes(gold, [Span(0, 12, "MISC"), Span(8, 12, "PER"), Span(0, 4, "ORG")])
    assert [each.kind for each in mistakes] == [Kind.SPURIOUS, Kind.WRONG_TYPE, Kind.WRONG_TYPE]
    assert set(confusion(gold, mistakes)) == {
        ("ORG", "MISC"),
        ("LOC", "PER"),
        (Unpaired.NOTHING, "ORG"),
    }
