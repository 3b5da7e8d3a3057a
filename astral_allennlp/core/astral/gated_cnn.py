from typing import Any

import torch
from torch import Tensor, nn


class GatedCnn(nn.Module):
    """Joins each token's vector to a gated summary of its neighbours (ASTRAL, eqs. 4-6).

    Nothing in those equations bounds the summary, which can grow until it saturates an LSTM. With
    an `initial_gain` it is layer-normalised, and scaled by learned gains that begin at that value.
    """

    def __init__(
        self, input_dim: int, channels: int, window: int = 3, initial_gain: float | None = None
    ) -> None:
        super().__init__()
        if window < 1 or window % 2 == 0:
            raise ValueError(f"the window must be odd, so as to centre on a token, got {window}")
        self.convolution = nn.Conv1d(input_dim, channels, window, padding=window // 2)
        # Both linear maps of eq. 5, as one product.
        self.value_and_gate = nn.Linear(channels, 2 * channels)
        self.normalise: nn.Module = nn.Identity()
        if initial_gain is not None:
            self.normalise = nn.LayerNorm(channels)
            nn.init.constant_(self.normalise.weight, initial_gain)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(batch, length, input_dim) to (batch, length, input_dim + channels), zero on padding."""
        padding = ~mask.unsqueeze(-1)
        # Padding would otherwise leak into the last real tokens' windows.
        inputs = inputs.masked_fill(padding, 0)
        # Shape: (batch, length, channels)
        neighbours = self._convolve(inputs)
        gated = self.normalise(nn.functional.glu(self.value_and_gate(neighbours)))
        return torch.cat([inputs, gated.masked_fill(padding, 0)], -1)

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any) -> None:
        # Weights that were trained unnormalised stay so, whichever config a run goes on with.
        if (
            f"{prefix}convolution.bias" in state_dict
            and f"{prefix}normalise.bias" not in state_dict
        ):
            self.normalise = nn.Identity()
        super()._load_from_state_dict(state_dict, prefix, *args)

    def _convolve(self, inputs: Tensor) -> Tensor:
        # One matrix product. The threads of torch's own kernel spin as they wait for each other
        # in the backward pass, which all but halts training when another program wants a core.
        weight, bias = self.convolution.weight, self.convolution.bias
        window, length = weight.size(2), inputs.size(1)
        padded = nn.functional.pad(inputs, (0, 0, window // 2, window // 2))
        windows = torch.cat([padded[:, start : start + length] for start in range(window)], -1)
        return nn.functional.linear(windows, weight.mT.flatten(1), bias)
