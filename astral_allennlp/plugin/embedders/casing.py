from typing import Dict, List

import torch
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.modules import TokenEmbedder
from torch import Tensor, nn

from astral_allennlp.text.casing import FLAGS, casing_bits


@TokenIndexer.register("astral_casing")
class CasingIndexer(TokenIndexer):
    """Registered as `astral_casing`: a word's casing flags, as the bits of one number."""

    def count_vocab_items(self, token: Token, counter: Dict[str, Dict[str, int]]) -> None:
        pass

    def tokens_to_indices(
        self, tokens: List[Token], vocabulary: Vocabulary
    ) -> Dict[str, List[int]]:
        return {"flags": [casing_bits(token.text) for token in tokens]}

    def get_empty_token_list(self) -> Dict[str, List[int]]:
        return {"flags": []}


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
