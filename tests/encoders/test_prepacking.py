import pytest
import torch

from astral_allennlp.encoders.prepacking import prepack


@pytest.mark.skipif(
    not torch.backends.mkldnn.is_available() or not torch.ops.mkldnn._is_mkldnn_bf16_supported(),
    reason="this processor has no bfloat16 products",
)
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("shape", [(1, 8), (3, 24), (2, 504)])
@torch.no_grad()
def test_a_prepacked_layer_gives_the_plain_layers_very_bits(shape, bias):
    torch.manual_seed(0)
    layer = torch.nn.Linear(3072, 768, bias, dtype=torch.bfloat16)
    inputs = torch.randn(*shape, 3072, dtype=torch.bfloat16)
    plain = layer(inputs)
    prepack(layer)
    assert torch.equal(layer(inputs), plain)
