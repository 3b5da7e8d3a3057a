from pathlib import Path
from typing import Optional

import numpy as np
import torch
from allennlp.data import TokenIndexer
from allennlp.modules import TokenEmbedder
from torch import Tensor

from astral_allennlp.core.astral.memory import word_key
from astral_allennlp.core.unit_vectors import FrozenVectors, with_width
from astral_allennlp.core.word_vectors import read_word_vectors
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log
from astral_allennlp.plugin.data.word_indexer import WordIndexer


@TokenIndexer.register("astral_vectors")
class VectorsIndexer(WordIndexer):
    """Registered as `astral_vectors`: each word's key as it is written, and in lower case."""

    features = {"keys": word_key, "lower_keys": lambda word: word_key(word.lower())}


@TokenEmbedder.register("astral_vectors")
class VectorsEmbedder(TokenEmbedder):
    """Registered as `astral_vectors`: frozen GloVe, fastText or word2vec vectors, times `scale`.

    The first `most_words` of `pretrained_file` are archived, even those not in the training text.
    Vectors wider than `embedding_dim` keep that many principal components. A word with no vector
    takes its lower case's, or else zeros.
    """

    def __init__(
        self,
        pretrained_file: Optional[str] = None,
        embedding_dim: int = 100,
        most_words: int = 400_000,
        scale: float = 0.5,
    ) -> None:
        super().__init__()
        if min(embedding_dim, most_words) < 1:
            raise AstralError("Word vectors need an embedding_dim and most_words of at least 1.")
        self.vectors, self.scale = FrozenVectors(embedding_dim), scale
        if pretrained_file:
            found = read_word_vectors(Path(pretrained_file).expanduser(), most_words)
            rows = torch.from_numpy(np.stack(list(found.values())))
            keys = torch.tensor(list(map(word_key, found)))
            self.vectors.fill(keys, with_width(rows, embedding_dim))
            log.info(
                f"{pretrained_file}: using {len(rows):,} vectors (most_words is {most_words:,}), "
                f"{rows.size(1)} wide in the file and {embedding_dim} in the model"
            )

    def get_output_dim(self) -> int:
        return self.vectors.rows.size(1)

    def forward(self, keys: Tensor, lower_keys: Tensor) -> Tensor:
        exact = self.vectors(keys).float()
        found = exact.any(-1, keepdim=True)
        return self.scale * torch.where(found, exact, self.vectors(lower_keys).float())
