"""Runs a frozen encoder's matrix products in 8-bit integers, on a CPU.

A few of RoBERTa's channels are many times larger than the rest, and would use up the whole range.
So each channel is centred, and part of its size moves into the weights (as in SmoothQuant). Each
piece then gets a scale of its own, which also keeps its result apart from the rest of its batch.
"""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn

from astral_allennlp.encoders.bert_layers import has_decoder
from astral_allennlp.encoders.precision import cpu_has
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.errors import AstralError
from astral_allennlp.jit import kernel

_OFFSET = 128
# Which channels are large depends on the model more than on the text, so a paragraph is enough.
_CALIBRATION = (
    "Harbour Works Ltd said on Tuesday that its profit rose 12.5 percent, to $48 million. "
    '"We are pleased, but it is early," a spokeswoman told reporters in Lisbon. She gave no '
    "forecast for 2031. RESULTS: Norway 3, Chile 1 (half-time 0-0). The river, which rises in the "
    "Alps, floods most springs; who will pay for the new bridge? lol no idea #traffic"
)


@torch.no_grad()
def quantise(pretrained: Pretrained) -> None:
    """Replaces the encoder's linear layers, in place. All else becomes float32."""
    if not _has_int8_kernel():
        raise AstralError(
            "The precision int8 needs oneDNN's integer kernels, which this build of torch lacks, "
            "as on Apple Silicon. Leave the precision as auto."
        )
    network = pretrained.network.float()
    layers = {m: name for name, m in network.named_modules() if type(m) is nn.Linear}
    samples: dict[nn.Module, Tensor] = {}
    for layer in layers:
        layer.register_forward_pre_hook(lambda layer, inputs: samples.update({layer: inputs[0]}))
    encoding = pretrained.tokenizer(_CALIBRATION, return_tensors="pt")
    encoder = network.encoder if has_decoder(network) else network
    encoder(input_ids=encoding["input_ids"][:, : pretrained.longest_input])
    for layer, name in layers.items():
        if layer in samples:
            network.set_submodule(name, Int8Linear(layer, samples[layer]))
    pretrained.check_that_it_runs("int8")


def _has_int8_kernel() -> bool:
    if not torch.backends.mkldnn.is_available():
        return False
    with torch.random.fork_rng(devices=[]):
        layer, sample = nn.Linear(4, 4), torch.eye(4)
    try:
        Int8Linear(layer, sample)(sample)
    except (AttributeError, RuntimeError):
        return False
    return True


class Int8Linear(nn.Module):
    """An 8-bit replacement for `layer`, calibrated for inputs like `sample`."""

    #: T5 asks for a layer's `weight`, to cast its input if that is a tensor.
    weight = None

    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        weight, sample = layer.weight.detach(), sample.reshape(-1, layer.in_features)
        centre = sample.mean(0)
        spread = (sample - centre).square().mean(0).sqrt()
        # A channel that this sample hardly used may be large in other text.
        smoothing = spread.clamp(min=spread.median().clamp(min=1e-6)).sqrt()
        smoothed = weight * smoothing
        # Without VNNI, two products are summed in 16 bits, which full-range weights overflow.
        top = 127 if cpu_has("avx512_vnni", "avx_vnni", "amx_int8") else 63
        scales = smoothed.abs().amax(1).clamp(min=1e-12) / top
        integers = smoothed.div_(scales.unsqueeze(1)).round_().to(torch.int8)
        self.input_transform = centre.numpy(), smoothing.reciprocal().numpy()
        # oneDNN is quick only with unsigned inputs. The last term takes their offset out again.
        self.weights = (
            torch.ops.onednn.qlinear_prepack(integers, None),
            scales,
            torch.zeros(len(scales), dtype=torch.long),
            -_OFFSET * integers.sum(1) * scales,
        )
        self.bias = nn.functional.linear(centre, weight, layer.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.size(-1)).contiguous().numpy()
        integers, scales = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
        _round_rows(rows, *self.input_transform, integers, scales)
        outputs = torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(integers), 1.0, 0, *self.weights, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self.bias, outputs, torch.from_numpy(scales).unsqueeze(1), out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


@kernel
def _round_rows(
    rows: ndarray, centre: ndarray, shrink: ndarray, integers: ndarray, scales: ndarray
) -> None:
    """Centres and shrinks each channel, then fills in each row's scale and unsigned integers."""
    row = np.empty(rows.shape[1], np.float32)
    # The bits of positive floats sort as the floats do, and an integer maximum is vectorised.
    bits, peak_bits = row.view(np.int32), scales.view(np.int32)
    for i in range(len(rows)):
        for j in range(len(row)):
            row[j] = (rows[i, j] - centre[j]) * shrink[j]
        peak = np.int32(0)
        for j in range(len(row)):
            peak = max(peak, np.int32(bits[j] & 0x7FFFFFFF))
        peak_bits[i] = peak
        scales[i] = max(scales[i], 1e-12) / 127
        inverse = np.float32(1) / scales[i]
        for j in range(len(row)):
            integers[i, j] = np.int32(np.rint(row[j] * inverse)) + _OFFSET
