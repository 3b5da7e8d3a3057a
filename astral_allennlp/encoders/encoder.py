"""Runs a transformer of any kind over a document's windows, on torch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from more_itertools import chunked, constrained_batches
from torch import Tensor

from astral_allennlp.encoders.bert_layers import Padded, hidden_states
from astral_allennlp.encoders.int8.checkpoint import has_plain_files, is_convertible
from astral_allennlp.encoders.int8.conversion import convert, convert_by_name
from astral_allennlp.encoders.int8.encoder import Int8Encoder
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.encoders.windowed import LENGTH_STEP, WindowedEncoder

_MAX_BATCH_PIECES = 1024


@dataclass(frozen=True)
class _Batch:
    """The indices of windows that are padded to the same length."""

    length: int
    indices: list[int]

    def __len__(self) -> int:
        return self.length * len(self.indices)


class DocumentEncoder(WindowedEncoder):
    def __init__(
        self, pretrained: Pretrained, window: int, overlap: int, bands: int | None
    ) -> None:
        config = pretrained.network.config
        #: How many layers run.
        self.depth: int = config.num_hidden_layers
        self.pretrained = pretrained
        super().__init__(
            pretrained.tokenizer.backend_tokenizer,
            min(window, pretrained.longest_input),
            overlap,
            bands and min(bands, self.depth),
            config.hidden_size,
        )

    @property
    def settings(self) -> bytes:
        numbers = (self.word_shape, self.size, self.overlap, self.pretrained.network.dtype)
        return self.pretrained.fingerprint + repr(numbers).encode()

    @cached_property
    def int8(self) -> Int8Encoder | None:
        """The same encoder on ONNX Runtime, if it is built like BERT."""
        pretrained = self.pretrained
        if self.int8_from_files or not is_convertible(pretrained.network.config.to_dict()):
            return self.int8_from_files
        source = f"{pretrained.fingerprint.hex()} {pretrained.network.dtype}"
        return self._open(convert(source, pretrained.checkpoint, self.depth, self.bands))

    @cached_property
    def int8_from_files(self) -> Int8Encoder | None:
        """As `int8`, but only if a machine with no torch could convert it too."""
        pretrained = self.pretrained
        config = pretrained.network.config.to_dict()
        if not (is_convertible(config) and has_plain_files(pretrained.folder)):
            return None
        name, revision = pretrained.name, pretrained.revision
        encoder = self._open(convert_by_name(name, revision, self.depth, self.bands))
        # transformers may set up a tokenizer otherwise than its own file says.
        identity = pretrained.identity + pretrained.vocabulary_identity
        return encoder if encoder.identity == identity.hex() else None

    def _open(self, converted: Path) -> Int8Encoder:
        return Int8Encoder.open(converted, self.window, self.overlap)

    def _run(self, windows: Sequence[list[int]]) -> Iterator[tuple[int, np.ndarray]]:
        # A window's padded length depends on that window alone. bfloat16 would otherwise round
        # differently from one batch to the next, and a result would depend on its neighbours.
        by_length = defaultdict(list)
        for index, ids in enumerate(windows):
            by_length[(len(ids) // LENGTH_STEP + 1) * LENGTH_STEP].append(index)
        batches = (
            _Batch(length, chunk)
            for length, indices in by_length.items()
            for chunk in chunked(indices, max(1, _MAX_BATCH_PIECES // length))
        )
        device = self.pretrained.network.device
        for one_pass in constrained_batches(batches, _MAX_BATCH_PIECES, strict=False):
            with torch.no_grad(), torch.autocast(device.type, enabled=False):
                vectors = self._vectors([self._pad(batch, windows) for batch in one_pass])
            for batch, rows in zip(one_pass, vectors, strict=True):
                yield from zip(batch.indices, rows.cpu().numpy(), strict=True)

    def _vectors(self, batches: Sequence[Padded]) -> list[Tensor]:
        """For each batch, in float32. Shape: (batch, length, bands, dim)"""
        bands, dim = self.word_shape
        vectors = []
        for layers in hidden_states(self.pretrained.network, batches):
            normalised = torch.nn.functional.layer_norm(layers.float(), (dim,))
            vectors.append(torch.stack([b.mean(0) for b in normalised.tensor_split(bands)], 2))
        return vectors

    def _pad(self, batch: _Batch, windows: Sequence[list[int]]) -> Padded:
        shape = len(batch.indices), batch.length
        ids = torch.full(shape, self.pretrained.tokenizer.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        for row, real in enumerate(windows[index] for index in batch.indices):
            ids[row, : len(real)], mask[row, : len(real)] = torch.tensor(real), 1
        device = self.pretrained.network.device
        return Padded(ids.to(device), mask.to(device))
