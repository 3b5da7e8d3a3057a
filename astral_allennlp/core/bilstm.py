import torch
from torch import Tensor, nn

from astral_allennlp.encoders.precision import has_bfloat16


class BiLstm(nn.Module):
    """A bidirectional LSTM over padded batches, which a CPU runs far faster than packed ones."""

    def __init__(self, input_dim: int, hidden_size: int) -> None:
        super().__init__()
        self.rightwards = nn.LSTM(input_dim, hidden_size, batch_first=True)
        self.leftwards = nn.LSTM(input_dim, hidden_size, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(batch, length, input_dim) to (batch, length, 2 * hidden_size), zero on padding."""
        if inputs.device.type == "cpu" and has_bfloat16(inputs.device):
            return self._both_ways(inputs, mask)
        # oneDNN cannot emulate a bfloat16 LSTM. On a GPU, autocast would run it in float16, where
        # small gradients vanish unless they are scaled.
        with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
            return self._both_ways(inputs.to(next(self.parameters()).dtype), mask)

    def _both_ways(self, inputs: Tensor, mask: Tensor) -> Tensor:
        forwards, _ = self.rightwards(inputs)
        backwards, _ = self.leftwards(_reverse(inputs, mask))
        states = torch.cat([forwards, _reverse(backwards, mask)], -1)
        return states.masked_fill(~mask.unsqueeze(-1), 0)


def _reverse(vectors: Tensor, mask: Tensor) -> Tensor:
    """Each sentence back to front, with its padding still last, where it can affect nothing."""
    rows = torch.arange(mask.numel(), device=mask.device).view_as(mask)
    last = rows[:, :1] + mask.sum(1, keepdim=True) - 1
    mirrored = torch.where(mask, last - (rows - rows[:, :1]), rows)
    return vectors.flatten(0, 1).index_select(0, mirrored.flatten()).view_as(vectors)
