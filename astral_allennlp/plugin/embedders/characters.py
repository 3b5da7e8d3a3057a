from typing import Dict, List

from allennlp.data import TokenIndexer
from allennlp.modules import TokenEmbedder
from torch import Tensor

from astral_allennlp.core.character_cnn import CharacterCnn, code_points
from astral_allennlp.plugin.data.word_indexer import WordIndexer


@TokenIndexer.register("astral_characters")
class CharactersIndexer(WordIndexer):
    """Registered as `astral_characters`, for the embedder of that name."""

    features = {"points": str}

    def as_padded_tensor_dict(
        self, tokens: Dict[str, List[str]], padding_lengths: Dict[str, int]
    ) -> Dict[str, Tensor]:
        return {"points": code_points(tokens["points"], padding_lengths["points"])}


@TokenEmbedder.register("astral_characters")
class CharactersEmbedder(TokenEmbedder):
    """Registered as `astral_characters`: a CNN of `filters` over a word's character trigrams."""

    def __init__(self, character_dim: int = 24, filters: int = 96) -> None:
        super().__init__()
        self.network = CharacterCnn(character_dim, filters)

    def get_output_dim(self) -> int:
        return self.network.filters.out_features

    def forward(self, points: Tensor) -> Tensor:
        return self.network(points)
