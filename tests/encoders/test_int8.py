import pytest
import torch
from torch import nn

from astral_allennlp.encoders.int8 import Int8Linear


@pytest.fixture
def layer_and_inputs():
    torch.manual_seed(0)
    inputs = torch.randn(60, 256)
    inputs[:, 7] = 40 + 20 * inputs[:, 7]  # like RoBERTa's outlying channels
    layer = nn.Linear(256, 64).requires_grad_(False)
    layer.weight[:, 7] /= 20
    return layer, inputs


def test_it_is_within_two_percent_of_the_layer_despite_an_outlying_channel(layer_and_inputs):
    layer, inputs = layer_and_inputs
    error = Int8Linear(layer, inputs[:30])(inputs[30:]) - layer(inputs[30:])
    assert error.norm() < 0.02 * (layer(inputs[30:]) - layer(inputs).mean(0)).norm()


def test_a_row_does_not_depend_on_its_batch(layer_and_inputs):
    layer, inputs = layer_and_inputs
    quantised = Int8Linear(layer, inputs)
    together = quantised(torch.stack([inputs[:2], 100 * inputs[2:4]]))
    assert torch.equal(together[0, :1], quantised(inputs[:1]))
