"""Our two sequence encoders, as AllenNLP's `Seq2SeqEncoder`s."""

from typing import Optional

import torch
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from astral_allennlp.core.astral.gated_cnn import GatedCnn
from astral_allennlp.core.bilstm import BiLstm
from astral_allennlp.errors import AstralError


class _Encoder(Seq2SeqEncoder):
    def __init__(self, network: nn.Module, input_dim: int, output_dim: int) -> None:
        super().__init__()
        self.network, self._input_dim, self._output_dim = network, input_dim, output_dim

    def get_input_dim(self) -> int:
        return self._input_dim

    def get_output_dim(self) -> int:
        return self._output_dim

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        if mask is None:
            mask = inputs.new_ones(inputs.shape[:2], dtype=torch.bool)
        return self.network(inputs, mask)


@Seq2SeqEncoder.register("astral_gated_cnn")
class GatedCnnSeq2Seq(_Encoder):
    """Registered as `astral_gated_cnn`: its input, joined to `channels` gated features.

    With an `initial_gain`, those are normalised, and begin at that size.
    AllenNLP's own `gated-cnn-encoder` is a different network.
    """

    def __init__(
        self,
        input_dim: int,
        channels: int = 128,
        window: int = 3,
        initial_gain: Optional[float] = None,
    ) -> None:
        try:
            network = GatedCnn(input_dim, channels, window, initial_gain)
        except ValueError as error:
            raise AstralError(f"astral_gated_cnn: {error}") from error
        super().__init__(network, input_dim, input_dim + channels)


@Seq2SeqEncoder.register("astral_bilstm")
class BiLstmSeq2Seq(_Encoder):
    """Registered as `astral_bilstm`: the stock bidirectional `lstm`, without its packing."""

    def __init__(self, input_dim: int, hidden_size: int) -> None:
        super().__init__(BiLstm(input_dim, hidden_size), input_dim, 2 * hidden_size)
