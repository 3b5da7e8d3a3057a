import random

import pytest

from astral_allennlp.tagging.highlighting import for_terminal
from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.text.nesting import brackets, layers


def random_spans(seed):
    rng = random.Random(seed)
    return list({Span(*sorted(rng.sample(range(9), 2)), rng.choice("AB")): 0 for _ in range(6)})


@pytest.mark.parametrize("seed", range(30))
def test_layers_hold_every_span_once_and_none_overlaps_another_of_its_layer(seed):
    spans = random_spans(seed)
    found = layers(Sentence(("w",) * 8).with_spans(spans))
    assert sorted(span for layer in found for span in layer) == sorted(spans)
    assert all(a.end <= b.start for layer in found for a, b in zip(layer, layer[1:], strict=False))


@pytest.mark.parametrize("seed", range(30))
def test_brackets_pair_up_and_cover_just_their_spans(seed):
    spans = random_spans(seed)
    opened, covered, position = [], [[] for _ in spans], 0
    for bracket in brackets(spans):
        assert bracket.position >= position
        for number in opened:
            covered[number] += range(position, bracket.position)
        position = bracket.position
        if bracket.opens:
            opened.append(bracket.number)
        else:
            assert opened.pop() == bracket.number
    assert (opened, covered) == ([], [list(range(span.start, span.end)) for span in spans])


def test_the_terminal_shows_one_entity_inside_another():
    spans = [Span(0, 12, "ORG"), Span(8, 12, "LOC"), Span(8, 12, "GPE")]
    assert for_terminal("Bank of Peru.", spans, colour=False) == "[Bank of [[Peru]GPE]LOC]ORG."
