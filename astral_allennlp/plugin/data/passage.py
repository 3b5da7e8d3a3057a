"""Lets an embedder reach a sentence's whole document, though AllenNLP hands it only tensors.

The reader makes `Word`s that know their `Passage`. An indexer puts the passage's handle in a
tensor, and the embedder looks it up. So document context works inside any stock model. Tokens from
another reader know no passage, and their sentence is then the whole document.
"""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Dict, List
from weakref import WeakValueDictionary

import torch
from allennlp.data import Token, TokenIndexer, Vocabulary
from torch import Tensor

from astral_allennlp.errors import AstralError

_LIVE: "WeakValueDictionary[int, Passage]" = WeakValueDictionary()


class Passage:
    """A document's words. `cache_features` is for one that will be read again.

    `offsets` has each sentence's `Sentence.offsets`, if the words have a text.
    """

    def __init__(
        self,
        sentences: Iterable[Sequence[str]],
        cache_features: bool = False,
        offsets: Sequence[Sequence[tuple[int, int]]] = (),
    ) -> None:
        self.sentences = [tuple(words) for words in sentences]
        self.offsets = offsets or [()] * len(self.sentences)
        self.starts = [0, *accumulate(map(len, self.sentences))]
        self.cache_features = cache_features
        self.handle = secrets.randbits(62) + 1
        #: The handles of the passages read with this one, which are best encoded with it.
        self.group: Sequence[int] = ()
        _LIVE[self.handle] = self

    def to_json(self) -> int:
        """`allennlp evaluate` calls this as it writes out a batch's metadata."""
        return self.handle

    @property
    def words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence]

    def tokens(self, sentence: int) -> List[Token]:
        return [Word(text, self, sentence, i) for i, text in enumerate(self.sentences[sentence])]


class Word(Token):
    """A token that knows its passage, its sentence's number there, and its place in that."""

    __slots__ = ["passage", "position", "sentence"]

    def __init__(self, text: str, passage: Passage, sentence: int, position: int) -> None:
        super().__init__(text)
        self.passage, self.sentence, self.position = passage, sentence, position


@dataclass(frozen=True)
class Place:
    """A sentence, as words `start:end` of its passage."""

    passage: Passage
    start: int
    end: int


def locate(passages: Tensor, sentences: Tensor) -> list[Place]:
    """Each row's place, from the two (batch, length) tensors of a `PassageIndexer`."""
    places = []
    for handle, number in zip(passages[:, 0].tolist(), sentences[:, 0].tolist(), strict=True):
        passage = _LIVE.get(handle)
        if passage is None:
            raise AstralError(
                "A batch arrived without its documents. Take `num_workers` or "
                "`max_instances_in_memory` out of the data loader."
            )
        places.append(Place(passage, passage.starts[number - 1], passage.starts[number]))
    return places


def pad_words(vectors: Tensor, passages: Tensor) -> Tensor:
    """(words in the batch, dim) to (batch, length, dim), with zeros where `passages` is padding."""
    padded = vectors.new_zeros(passages.numel(), vectors.size(1))
    real = passages.flatten().nonzero().squeeze(1)
    return padded.index_copy(0, real, vectors).unflatten(0, passages.shape)


def with_their_groups(passages: Sequence[Passage]) -> list[Passage]:
    """The passages, and all that were read with them."""
    groups = {id(passage.group): passage.group for passage in passages}.values()
    others = (_LIVE.get(handle) for group in groups for handle in group)
    return list(dict.fromkeys([*filter(None, others), *passages]))


@TokenIndexer.register("astral_student")
@TokenIndexer.register("astral_transformer")
class PassageIndexer(TokenIndexer):
    """Gives each token its passage's handle and its sentence's number. Only padding is zero."""

    def count_vocab_items(self, token: Token, counter: Dict[str, Dict[str, int]]) -> None:
        pass

    def tokens_to_indices(self, tokens: List[Token], vocabulary: Vocabulary) -> Dict[str, Any]:
        if isinstance(tokens[0], Word):
            passage, sentence = tokens[0].passage, tokens[0].sentence
        else:
            passage, sentence = Passage([[token.text for token in tokens]], cache_features=True), 0
        # The instance keeps this result, and so keeps the passage alive.
        return {"passages": [passage] * len(tokens), "sentences": [sentence + 1] * len(tokens)}

    def get_empty_token_list(self) -> Dict[str, Any]:
        return {"passages": [], "sentences": []}

    def as_padded_tensor_dict(
        self, tokens: Dict[str, Any], padding_lengths: Dict[str, int]
    ) -> Dict[str, Tensor]:
        handles = [passage.handle for passage in tokens["passages"]]
        if handles:  # it may have been read in another process
            _LIVE[handles[0]] = tokens["passages"][0]
        padding = [0] * (padding_lengths["passages"] - len(handles))
        return {
            "passages": torch.tensor(handles + padding),
            "sentences": torch.tensor(tokens["sentences"] + padding),
        }
