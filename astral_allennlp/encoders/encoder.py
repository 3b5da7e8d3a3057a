"""Encodes each document once, and gives every word its vectors."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from more_itertools import chunked, constrained_batches
from torch import Tensor

from astral_allennlp.encoders.bert_layers import Padded, hidden_states
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.encoders.spelling import Speller
from astral_allennlp.encoders.windows import Window, cover
from astral_allennlp.errors import AstralError

# A window's padded length depends on that window alone. bfloat16 would otherwise round
# differently from one batch to the next, and a record's result would depend on its neighbours.
_LENGTH_STEP = 8
_MAX_BATCH_PIECES = 1024
_MAX_GROUP_WORDS = 10_000


@dataclass(frozen=True, eq=False)
class Pieces:
    """A document as wordpieces, and the running sums of their vectors."""

    opening: list[int]  # the special tokens that start every window, such as `<s>`
    ids: list[int]
    closing: list[int]
    owners: Tensor  # (pieces,): the row of `sums` that each piece is added to, usually its word
    sums: Tensor  # (rows, bands, dim), filled in window by window
    words: int


@dataclass(frozen=True)
class _Batch:
    """Windows that are padded to the same length."""

    length: int
    windows: list[tuple[Pieces, Window]]

    def __len__(self) -> int:
        return self.length * len(self.windows)


class DocumentEncoder:
    """Layers are normalised and averaged into `bands`; a word is the mean of its pieces."""

    def __init__(self, pretrained: Pretrained, window: int, overlap: int, bands: int) -> None:
        if window < 16 or overlap < 0:
            raise AstralError("An encoder needs window >= 16 and overlap >= 0.")
        self.pretrained = pretrained
        self.respell = Speller(pretrained.tokenizer)
        config = pretrained.network.config
        self.word_shape = (min(bands, config.num_hidden_layers), config.hidden_size)
        padded = min(window, pretrained.longest_input) // _LENGTH_STEP * _LENGTH_STEP
        self.size = padded - 1 - pretrained.tokenizer.num_special_tokens_to_add()
        self.overlap = min(overlap, self.size // 2)

    @property
    def settings(self) -> bytes:
        """Everything that the features depend on, other than the text."""
        numbers = (self.word_shape, self.size, self.overlap, self.pretrained.network.dtype)
        return self.pretrained.fingerprint + repr(numbers).encode()

    def encode(
        self, documents: Sequence[Sequence[str]], advance: Callable[[float], object]
    ) -> Iterator[Tensor]:
        """Each document's features, in float16. Shape: (words, bands, dim)

        `advance` is called after each batch with the number of words in it, to show progress.
        """
        for group in constrained_batches(documents, _MAX_GROUP_WORDS, strict=False):
            split = [self._split(words) for words in group]
            by_length = defaultdict(list)
            for pieces in split:
                for window in cover(len(pieces.ids), self.size, self.overlap):
                    length = len(_input_ids(pieces, window))
                    by_length[(length // _LENGTH_STEP + 1) * _LENGTH_STEP].append((pieces, window))
            batches = (
                _Batch(length, chunk)
                for length, windows in by_length.items()
                for chunk in chunked(windows, max(1, _MAX_BATCH_PIECES // length))
            )
            for one_pass in constrained_batches(batches, _MAX_BATCH_PIECES, strict=False):
                self._add_batches(one_pass)
                done = (each for batch in one_pass for each in batch.windows)
                advance(sum(len(w.kept) * p.words / len(p.ids) for p, w in done))
            for pieces in split:
                # A word with no pieces, such as U+200B under BERT, is all zeros.
                counts = pieces.owners.bincount(minlength=len(pieces.sums)).clamp(min=1)
                yield pieces.sums.div_(counts.view(-1, 1, 1)).half()

    def _split(self, words: Sequence[str]) -> Pieces:
        words = self.respell(words)
        # Every word gets the leading space that RoBERTa's pieces expect.
        encoding = self.pretrained.tokenizer(
            "".join(f" {word}" for word in words),
            return_offsets_mapping=True,
            verbose=False,
        )
        ids = encoding["input_ids"]
        text = [i for i, sequence in enumerate(encoding.sequence_ids()) if sequence is not None]
        first, last = (text[0], text[-1] + 1) if text else (0, 0)
        word_ends = torch.tensor([len(word) + 1 for word in words]).cumsum(0)
        piece_ends = word_ends.new_tensor(
            [end for _, end in encoding["offset_mapping"][first:last]]
        )
        owners = torch.searchsorted(word_ends, piece_ends)
        sums = torch.zeros(len(words), *self.word_shape)
        return Pieces(ids[:first], ids[first:last], ids[last:], owners, sums, len(words))

    @torch.no_grad()
    def _add_batches(self, batches: Sequence[_Batch]) -> None:
        with torch.autocast(self.pretrained.network.device.type, enabled=False):
            vectors = self._vectors([self._pad(batch) for batch in batches])
        for batch, rows in zip(batches, vectors, strict=True):
            for row, (pieces, window) in zip(rows.cpu(), batch.windows, strict=True):
                first = len(pieces.opening) + window.kept.start - window.start
                owners = pieces.owners[window.kept.start : window.kept.stop]
                pieces.sums.index_add_(0, owners, row[first : first + len(owners)])

    def _vectors(self, batches: Sequence[Padded]) -> list[Tensor]:
        """For each batch, in float32. Shape: (batch, length, bands, dim)"""
        bands, dim = self.word_shape
        vectors = []
        for layers in hidden_states(self.pretrained.network, batches):
            normalised = torch.nn.functional.layer_norm(layers.float(), (dim,))
            vectors.append(torch.stack([b.mean(0) for b in normalised.tensor_split(bands)], 2))
        return vectors

    def _pad(self, batch: _Batch) -> Padded:
        shape = len(batch.windows), batch.length
        ids = torch.full(shape, self.pretrained.tokenizer.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        for row, (pieces, window) in enumerate(batch.windows):
            real = _input_ids(pieces, window)
            ids[row, : len(real)], mask[row, : len(real)] = torch.tensor(real), 1
        device = self.pretrained.network.device
        return Padded(ids.to(device), mask.to(device))


def _input_ids(pieces: Pieces, window: Window) -> list[int]:
    return pieces.opening + pieces.ids[window.start : window.end] + pieces.closing
