from collections.abc import Sequence
from typing import Any, Dict, List, Optional
from weakref import WeakKeyDictionary

import torch
from allennlp.data import Instance, Token, TokenIndexer, Vocabulary
from allennlp.data.fields import TextField
from allennlp.modules import Seq2SeqEncoder, TokenEmbedder
from allennlp.modules.text_field_embedders import BasicTextFieldEmbedder
from torch import Tensor, nn

from astral_allennlp.core.astral.memory import POOLINGS, WordMemory, word_key
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.batches import as_tensors
from astral_allennlp.plugin.data.passage import Passage, PassageIndexer, locate
from astral_allennlp.plugin.data.sampler import batch_by_length
from astral_allennlp.plugin.wiring.input_dims import InfersInputDims
from astral_allennlp.plugin.workers import from_every_worker

_INNER = "inner_"


@TokenIndexer.register("astral_pooled")
class PooledIndexer(PassageIndexer):
    """Registered as `astral_pooled`: adds each word's memory key to an inner indexer's output."""

    def __init__(self, indexer: TokenIndexer) -> None:
        super().__init__()
        self.indexer = indexer

    def count_vocab_items(self, token: Token, counter: Dict[str, Dict[str, int]]) -> None:
        self.indexer.count_vocab_items(token, counter)

    def tokens_to_indices(self, tokens: List[Token], vocabulary: Vocabulary) -> Dict[str, Any]:
        return {
            **super().tokens_to_indices(tokens, vocabulary),
            "keys": [word_key(token.text) for token in tokens],
            **_wrap(self.indexer.tokens_to_indices(tokens, vocabulary)),
        }

    def get_padding_lengths(self, indexed_tokens: Dict[str, Any]) -> Dict[str, int]:
        inner = self.indexer.get_padding_lengths(_unwrap(indexed_tokens))
        return {"passages": len(indexed_tokens["passages"]), **_wrap(inner)}

    def as_padded_tensor_dict(
        self, tokens: Dict[str, Any], padding_lengths: Dict[str, int]
    ) -> Dict[str, Tensor]:
        padding = [0] * (padding_lengths["passages"] - len(tokens["keys"]))
        return {
            **super().as_padded_tensor_dict(tokens, padding_lengths),
            "keys": torch.tensor(tokens["keys"] + padding),
            **_wrap(self.indexer.as_padded_tensor_dict(_unwrap(tokens), _unwrap(padding_lengths))),
        }


@TokenEmbedder.register("astral_pooled")
class PooledEmbedder(InfersInputDims, TokenEmbedder):
    """Registered as `astral_pooled`: a word's vector joined to a pool of its other occurrences.

    In training the pool covers the epoch so far, and the memory of any model that the run started
    from. Otherwise it covers the saved memory and the word's own document. Nothing is written
    then, so no text affects another's result.

    The vector is the inner `embedder`'s, whose `indexer` is inferred. One that sees no context, and
    so has nothing to pool, can be given a `contextualiser`. `pooling` is `mean`, `min`, `max`, or
    `none`, which leaves only the projection. The memory holds `capacity` words. With a chance of
    `forgetting`, a word in training is pooled with nothing but itself, as a new word will be.
    """

    stack = ("embedder", "contextualiser")

    def __init__(
        self,
        vocab: Vocabulary,
        embedder: TokenEmbedder,
        indexer: TokenIndexer,
        pooling: str = "mean",
        projection_dim: int = 300,
        contextualiser: Optional[Seq2SeqEncoder] = None,
        dropout: float = 0.0,
        capacity: int = 50_000,
        forgetting: float = 0.0,
    ) -> None:
        super().__init__()
        if pooling not in (*POOLINGS, "none"):
            raise AstralError(f"pooling must be {', '.join(POOLINGS)} or none, not {pooling!r}")
        if not 0 <= forgetting <= 1:
            raise AstralError(f"forgetting must be from 0 to 1, not {forgetting}")
        self.vocab, self.indexer, self.forgetting = vocab, PooledIndexer(indexer), forgetting
        self.embedder = BasicTextFieldEmbedder({"inner": embedder})
        self.contextualiser = contextualiser
        dim = (contextualiser or embedder).get_output_dim()
        self.memory = None if pooling == "none" else WordMemory(dim, pooling, capacity)
        self.dropout = nn.Dropout1d(dropout)
        self.projection = nn.Linear(dim if self.memory is None else 2 * dim, projection_dim)
        self._new_epoch = True
        self._pools: WeakKeyDictionary[Passage, Tensor] = WeakKeyDictionary()
        self.register_load_state_dict_post_hook(_forget_pools)

    def get_output_dim(self) -> int:
        return self.projection.out_features

    def train(self, mode: bool = True) -> "PooledEmbedder":
        # The trainer calls this even for the epochs that `--recover` skips, so the memory is
        # restarted only when a training batch arrives.
        self._new_epoch = mode
        self._pools.clear()
        return super().train(mode)

    def join_workers(self) -> None:
        """Merges the memories of a distributed run's workers, each of which saw only its share."""
        if self.memory is not None and not self._new_epoch:
            self.memory.join(from_every_worker(self.memory.state_dict()))

    def forward(self, passages: Tensor, sentences: Tensor, keys: Tensor, **inner: Tensor) -> Tensor:
        mask = keys != 0
        # Shape: (batch, length, dim)
        vectors = self._embed(inner, mask)
        own, weight = self._drop(vectors), self.projection.weight
        projected = nn.functional.linear(own, weight[:, : own.size(2)], self.projection.bias)
        if self.memory is None:
            return projected
        pooled = torch.zeros_like(vectors, dtype=torch.float32)
        words = vectors.detach()[mask]
        if self.training:
            pooled[mask] = self._pool_epoch(self.memory, keys[mask], words)
        else:
            pooled[mask] = self._pool_documents(self.memory, passages, sentences, keys, words)
        # The pool has a matrix product of its own, so that no gradient is computed for it.
        return projected + nn.functional.linear(self._drop(pooled), weight[:, own.size(2) :])

    def _drop(self, vectors: Tensor) -> Tensor:
        """Dropout that hides the same dimensions in every word of a sentence."""
        return self.dropout(vectors.mT).mT

    def _embed(self, tensors: Dict[str, Tensor], mask: Tensor) -> Tensor:
        vectors = self.embedder({"inner": _unwrap(tensors)})
        return self.contextualiser(vectors, mask) if self.contextualiser else vectors

    def _pool_epoch(self, memory: WordMemory, keys: Tensor, words: Tensor) -> Tensor:
        if self._new_epoch:
            memory.restart()
            self._new_epoch = False
        pools = memory.absorb(keys, words)
        if not self.forgetting:
            return pools
        forgotten = torch.rand(len(words), 1, device=words.device) < self.forgetting
        return torch.where(forgotten, words, pools)

    def _pool_documents(
        self, memory: WordMemory, passages: Tensor, sentences: Tensor, keys: Tensor, words: Tensor
    ) -> Tensor:
        places = locate(passages, sentences)
        whole = [place.passage for place in places if len(place.passage.sentences) > 1]
        if new := [passage for passage in dict.fromkeys(whole) if passage not in self._pools]:
            self._pool_passages(memory, new)
        alone: Sequence[Tensor] = ()
        if len(whole) < len(places):  # a one-sentence document is wholly in this batch
            pooled = memory.pool(keys[keys != 0], words, keys.nonzero()[:, 0])
            alone = pooled.split([place.end - place.start for place in places])
        return torch.cat(
            [
                self._pools[p.passage][p.start : p.end] if p.passage in self._pools else alone[row]
                for row, p in enumerate(places)
            ]
        )

    @torch.no_grad()
    def _pool_passages(self, memory: WordMemory, passages: List[Passage]) -> None:
        """Embeds every sentence of the passages, and keeps each word's pool for later batches."""
        sentences = [p.tokens(n) for p in passages for n in range(len(p.sentences))]
        device = self.projection.weight.device
        keys: Dict[int, Tensor] = {}
        vectors: Dict[int, Tensor] = {}
        for numbers in batch_by_length(list(map(len, sentences))):
            fields = (TextField(sentences[n], {"pooled": self.indexer}) for n in numbers)
            instances = (Instance({"tokens": field}) for field in fields)
            tensors = as_tensors(instances, self.vocab, device)["tokens"]["pooled"]
            mask, lengths = tensors["keys"] != 0, [len(sentences[n]) for n in numbers]
            embedded = self._embed(tensors, mask)
            keys.update(zip(numbers, tensors["keys"][mask].split(lengths), strict=True))
            vectors.update(zip(numbers, embedded[mask].split(lengths), strict=True))
        in_order = [torch.cat([each[n] for n in sorted(each)]) for each in (keys, vectors)]
        sizes = [passage.starts[-1] for passage in passages]
        documents = torch.repeat_interleave(in_order[0].new_tensor(sizes))
        pools = memory.pool(in_order[0], in_order[1], documents).split(sizes)
        self._pools.update(zip(passages, pools, strict=True))


def _forget_pools(embedder: PooledEmbedder, _: object) -> None:
    embedder._pools.clear()


def _wrap(inner: Dict[str, Any]) -> Dict[str, Any]:
    return {_INNER + name: value for name, value in inner.items()}


def _unwrap(outer: Dict[str, Any]) -> Dict[str, Any]:
    return {name[len(_INNER) :]: value for name, value in outer.items() if name.startswith(_INNER)}
