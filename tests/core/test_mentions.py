import random

import pytest
import torch

from astral_allennlp.core.mentions import BestMatch, other_mentions, surroundings


def test_a_capitalised_word_finds_itself_in_any_case():
    words = ["VALE", "wins", "Mr", "Vale", "left", "the", "vale", "wins"]
    none = [-1, -1, -1]
    expected = [[3, 6, -1], none, none, [0, 6, -1], none, none, none, none]
    assert other_mentions(words, 3).tolist() == expected


@pytest.mark.parametrize("count", range(1, 9))
def test_a_frequent_name_gets_its_nearest_mentions(count):
    for own, row in enumerate(other_mentions(["Vale"] * count, 4).tolist()):
        nearest = sorted(range(count), key=lambda other: abs(other - own))[1:5]
        assert [each for each in row if each >= 0] == sorted(nearest)


@pytest.mark.parametrize("reach", [1, 2, 3])
def test_surroundings_stop_at_the_sentence(reach):
    coin = random.Random(0)
    sentences = [[coin.randint(1, 99) for _ in range(coin.randint(1, 6))] for _ in range(9)]
    expected = [
        [each[j] if 0 <= j < len(each) else 0 for j in range(i - reach, i + reach + 1)]
        for each in sentences
        for i in range(len(each))
    ]
    assert surroundings(sentences, reach).tolist() == expected


def test_each_filter_takes_its_best_mention_or_zero():
    layer, mentions = BestMatch(5, 7), torch.randn(3, 5)
    first, second, third = layer.filters(mentions).relu()
    expected = torch.stack([torch.maximum(first, second), torch.zeros(7), third])
    torch.testing.assert_close(layer(mentions, torch.tensor([0, 0, 2]), 3), expected)
