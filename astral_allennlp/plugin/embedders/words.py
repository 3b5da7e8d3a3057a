import torch
from allennlp.data import Vocabulary
from allennlp.modules import Embedding, TokenEmbedder
from torch import Tensor

UNKNOWN = 1  # AllenNLP's id for a token that is not in the vocabulary


@TokenEmbedder.register("astral_words")
class WordsEmbedder(TokenEmbedder):
    """Registered as `astral_words`: learned word vectors.

    In training, a share `word_dropout` of words count as unknown, so that the network learns to
    tag a name that it has never seen.
    """

    def __init__(
        self, vocab: Vocabulary, embedding_dim: int = 100, word_dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.learned, self.word_dropout = Embedding(embedding_dim, vocab=vocab), word_dropout

    def get_output_dim(self) -> int:
        return self.learned.get_output_dim()

    def forward(self, tokens: Tensor) -> Tensor:
        return self.learned(as_unknown(tokens, self.word_dropout) if self.training else tokens)


def as_unknown(ids: Tensor, share: float) -> Tensor:
    """Replaces a random share of vocabulary ids by that of an unknown token."""
    return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < share, UNKNOWN)
