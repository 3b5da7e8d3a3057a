import torch
from allennlp.data import TokenIndexer
from allennlp.modules import TokenEmbedder
from torch import Tensor, nn

from astral_allennlp.plugin.data.word_indexer import WordIndexer
from astral_allennlp.text.casing import FLAGS, casing_bits


@TokenIndexer.register("astral_casing")
class CasingIndexer(WordIndexer):
    """Registered as `astral_casing`: a word's casing flags, as the bits of one number."""

    features = {"flags": casing_bits}


@TokenEmbedder.register("astral_casing")
class CasingEmbedder(TokenEmbedder):
    """Registered as `astral_casing`: the sum of a learned row for each flag (ASTRAL, eq. 3)."""

    def __init__(self, embedding_dim: int = 20) -> None:
        super().__init__()
        self.rows = nn.Parameter(torch.randn(len(FLAGS), embedding_dim) / 2)

    def get_output_dim(self) -> int:
        return self.rows.size(1)

    def forward(self, flags: Tensor) -> Tensor:
        # Shape: (batch, length, flags)
        bits = flags.unsqueeze(-1) >> torch.arange(len(FLAGS), device=flags.device) & 1
        return bits.to(self.rows) @ self.rows
