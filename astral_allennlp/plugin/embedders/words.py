import torch
from allennlp.data import Vocabulary
from allennlp.modules import Embedding, TokenEmbedder
from torch import Tensor

_UNKNOWN = 1  # AllenNLP's id for a token that is not in the vocabulary


@TokenEmbedder.register("astral_words")
class WordsEmbedder(TokenEmbedder):
    """Registered as `astral_words`, over the stock `single_id` indexer: learned word vectors.

    In training, a share `word_dropout` of words count as unknown, so that the network learns to
    tag a name that it has never seen.
    """

    def __init__(self, vocab: Vocabulary, embedding_dim: int, word_dropout: float = 0.0) -> None:
        super().__init__()
        self.learned, self.word_dropout = Embedding(embedding_dim, vocab=vocab), word_dropout

    def get_output_dim(self) -> int:
        return self.learned.get_output_dim()

    def forward(self, tokens: Tensor) -> Tensor:
        if self.training:
            dropped = torch.rand(tokens.shape, device=tokens.device) < self.word_dropout
            tokens = tokens.masked_fill(dropped, _UNKNOWN)
        return self.learned(tokens)
