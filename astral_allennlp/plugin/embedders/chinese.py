from typing import Dict, List, Optional

import torch
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.modules import Embedding, TokenEmbedder
from torch import Tensor

from astral_allennlp.core.astral.memory import word_key
from astral_allennlp.core.unit_vectors import FrozenVectors, window
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.passage import Word
from astral_allennlp.plugin.embedders.unit_vectors import find_vectors
from astral_allennlp.plugin.embedders.words import UNKNOWN, as_unknown
from astral_allennlp.text.chinese import UNITS, units


@TokenIndexer.register("astral_chinese")
class ChineseIndexer(TokenIndexer):
    """Registered as `astral_chinese`: each character's `unit`, as a vocabulary id and as a key.

    Jieba runs here, so training and prediction segment alike. The namespace is `chinese_<unit>`.
    """

    def __init__(self, unit: str) -> None:
        super().__init__()
        self.unit, self.namespace = unit, _namespace(unit)

    def count_vocab_items(self, token: Token, counter: Dict[str, Dict[str, int]]) -> None:
        if not isinstance(token, Word):
            raise AstralError("The `astral_chinese` indexer needs the `astral_ner` reader.")
        if token.position == 0:  # a unit depends on its neighbours, so count the whole sentence
            for unit in units(token.passage.sentences[token.sentence], self.unit):
                counter[self.namespace][unit] += 1

    def tokens_to_indices(
        self, tokens: List[Token], vocabulary: Vocabulary
    ) -> Dict[str, List[int]]:
        found = units([token.text for token in tokens], self.unit)
        ids = vocabulary.get_token_to_index_vocabulary(self.namespace)
        return {"ids": [ids.get(u, UNKNOWN) for u in found], "keys": list(map(word_key, found))}

    def get_empty_token_list(self) -> Dict[str, List[int]]:
        return {"ids": [], "keys": []}


@TokenEmbedder.register("astral_chinese")
class ChineseEmbedder(TokenEmbedder):
    """Registered as `astral_chinese`: the vectors of the `unit`s at `offsets` from a character.

    A `unit` is `positional`, `characters`, `positions`, `bigrams`, `skip_bigrams` or
    `word_classes`. Its vector is its frozen pretrained one, times `pretrained_scale`, plus a
    learned one. `pretrained_file` is the output of `astral pretrain`, or `FOLDER::unlabelled` to
    pretrain on that folder's text. In training, a share `unit_dropout` of units count as
    unknown, so that the network does not rely on having seen them.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        unit: str,
        embedding_dim: int = 100,
        offsets: Optional[List[int]] = None,
        pretrained_file: Optional[str] = None,
        pretrained_scale: float = 1.0,
        unit_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if not 0 <= unit_dropout <= 1:
            raise AstralError(f"unit_dropout must be from 0 to 1, not {unit_dropout}")
        self.offsets = offsets or [0]
        self.pretrained_scale, self.unit_dropout = pretrained_scale, unit_dropout
        self.learned = Embedding(embedding_dim, vocab_namespace=_namespace(unit), vocab=vocab)
        self.pretrained = FrozenVectors(embedding_dim)
        if pretrained_file and (vectors := find_vectors(pretrained_file, unit, embedding_dim)):
            keys = torch.tensor(list(map(word_key, vectors.units)))
            self.pretrained.fill(keys, torch.from_numpy(vectors.rows))

    def get_output_dim(self) -> int:
        return len(self.offsets) * self.learned.get_output_dim()

    def forward(self, ids: Tensor, keys: Tensor) -> Tensor:
        if self.training and self.unit_dropout:
            ids = as_unknown(ids, self.unit_dropout)
        vectors = self.learned(ids).add(self.pretrained(keys), alpha=self.pretrained_scale)
        return window(vectors, keys != 0, self.offsets)


def _namespace(unit: str) -> str:
    if unit not in UNITS:
        raise AstralError(f"`unit` must be one of {', '.join(UNITS)}, not {unit!r}")
    return f"chinese_{unit}"
