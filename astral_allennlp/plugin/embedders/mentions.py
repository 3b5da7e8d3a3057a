from dataclasses import dataclass
from typing import Dict
from weakref import WeakKeyDictionary

import torch
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.modules import TokenEmbedder
from torch import Tensor

from astral_allennlp.core.mentions import BestMatch, other_mentions, surroundings
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.passage import Passage, PassageIndexer, Place, locate, pad_words
from astral_allennlp.plugin.embedders.casing import CasingEmbedder
from astral_allennlp.plugin.embedders.words import WordsEmbedder
from astral_allennlp.text.casing import casing_bits

_CASING_DIM = 8


@TokenIndexer.register("astral_mentions")
class MentionsIndexer(PassageIndexer):
    """Registered as `astral_mentions`, for the embedder of that name.

    With `count_words`, it fills the embedder's vocabulary, for a model that has no word embeddings.
    """

    def __init__(self, count_words: bool = False) -> None:
        super().__init__()
        self.count_words = count_words

    def count_vocab_items(self, token: Token, counter: Dict[str, Dict[str, int]]) -> None:
        if self.count_words:
            counter["tokens"][token.text.lower()] += 1


@dataclass(frozen=True)
class _Document:
    mentions: Tensor  # (words, most)
    windows: Tensor  # (words, window, 2): each neighbour's id and casing


@TokenEmbedder.register("astral_mentions")
class MentionsEmbedder(TokenEmbedder):
    """Registered as `astral_mentions`: the words around a name's other mentions in its document.

    So a headline's `VALE` learns from a later `Mr Vale said`. Up to `most` other mentions are read,
    each with `reach` words on either side. They are looked up in lower case.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        filters: int = 64,
        embedding_dim: int = 24,
        word_dropout: float = 0.0,
        most: int = 6,
        reach: int = 2,
    ) -> None:
        super().__init__()
        if min(most, reach) < 1:
            raise AstralError(f"most and reach must be at least 1, not {most} and {reach}")
        self.vocab, self.most, self.reach = vocab, most, reach
        self.words = WordsEmbedder(vocab, embedding_dim, word_dropout)
        self.casing = CasingEmbedder(_CASING_DIM)
        self.best = BestMatch(2 * reach * embedding_dim + (2 * reach + 1) * _CASING_DIM, filters)
        self._documents: WeakKeyDictionary[Passage, _Document] = WeakKeyDictionary()

    def get_output_dim(self) -> int:
        return self.best.filters.out_features

    def forward(self, passages: Tensor, sentences: Tensor) -> Tensor:
        each = zip(*map(self._mentions, locate(passages, sentences)), strict=True)
        found, windows = (torch.cat(parts).to(passages.device) for parts in each)
        ids, flags = windows.unbind(2)
        # The name itself is left out: this input is for names that training never saw.
        around = torch.cat([ids[:, : self.reach], ids[:, self.reach + 1 :]], 1)
        mentions = torch.cat([self.words(around).flatten(1), self.casing(flags).flatten(1)], 1)
        return pad_words(self.best(mentions, found.nonzero()[:, 0], len(found)), passages)

    def _mentions(self, place: Place) -> tuple[Tensor, Tensor]:
        """A mask of the mentions that exist, (words, most), and the window around each of them."""
        if place.passage not in self._documents:
            self._documents[place.passage] = self._read(place.passage)
        document = self._documents[place.passage]
        positions = document.mentions[place.start : place.end]
        return positions >= 0, document.windows[positions[positions >= 0]]

    def _read(self, passage: Passage) -> _Document:
        ids = [[self.vocab.get_token_index(w.lower()) for w in each] for each in passage.sentences]
        flags = [list(map(casing_bits, each)) for each in passage.sentences]
        windows = torch.stack([surroundings(each, self.reach) for each in (ids, flags)], 2)
        return _Document(other_mentions(passage.words, self.most), windows)
