"""Makes a frozen encoder quick on small batches, as a server's are.

oneDNN multiplies by a bfloat16 matrix in a blocked layout of its own, and rearranges the matrix on
every call. For a sentence or two that takes as long as the product. Here it is done once.
"""

from functools import partial

import torch
from torch import Tensor, nn


def prepack_network(network: nn.Module) -> None:
    """Prepacks each bfloat16 linear layer of a network that will run on the CPU."""
    linear = (layer for layer in network.modules() if type(layer) is nn.Linear)
    layers = [layer for layer in linear if layer.weight.dtype == torch.bfloat16]
    if layers and torch.backends.mkldnn.is_available():
        for layer in layers if torch.ops.mkldnn._is_mkldnn_bf16_supported() else ():
            prepack(layer)


def prepack(layer: nn.Linear) -> None:
    """The plain weight stays, because some architectures read it."""
    packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 1024)  # rows to expect
    layer.forward = partial(_linear, packed, layer.bias)  # type: ignore[method-assign]


def _linear(packed: Tensor, bias: Tensor | None, inputs: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")
