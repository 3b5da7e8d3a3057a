"""Runs a converted encoder over a document's windows, on ONNX Runtime."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import chunked

from astral_allennlp.encoders.int8.checkpoint import TOKENIZER_NAME
from astral_allennlp.encoders.int8.conversion import (
    DESCRIPTION_NAME,
    EMBEDDINGS_NAME,
    FILE_NAMES,
    FORMAT_VERSION,
    GRAPH_NAME,
    embedding_type,
    look_up,
)
from astral_allennlp.encoders.vocabulary import reading_plain_text
from astral_allennlp.encoders.windowed import WindowedEncoder
from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.graphs.running import Graph
from astral_allennlp.processes import usable_cores

#: Enough to be worth reading the weights for, and few enough to stay in the processor's cache.
_BATCH_PIECES = 256
#: Unless OMP_NUM_THREADS asks for more. Past this, the rest of the work is most of the time.
_MAX_THREADS = 8


class Int8Encoder(WindowedEncoder):
    """`files` has the content of a converted encoder's. Each is taken out, to free its memory."""

    #: The folder of those files, unless they came from an archive.
    folder: Path | None = None

    def __init__(self, files: dict[str, Any], window: int, overlap: int) -> None:
        from tokenizers import Tokenizer

        stored = json.loads(files.pop(DESCRIPTION_NAME))
        check_version("The converted encoder", stored["format_version"], FORMAT_VERSION)
        #: In hexadecimal: the digest of its word embeddings, then that of its vocabulary.
        self.identity: str = stored["identity"]
        self._key: str = stored["key"]
        self._graph = Graph(files.pop(GRAPH_NAME), is_int8_encoder=True)
        table = files.pop(EMBEDDINGS_NAME)
        self._embeddings = np.frombuffer(table, embedding_type(stored["dim"]), stored["pieces"])
        tokenizer = reading_plain_text(Tokenizer.from_buffer(files.pop(TOKENIZER_NAME)))
        super().__init__(tokenizer, window, overlap, stored["bands"], stored["dim"])

    @classmethod
    def open(cls, folder: Path, window: int, overlap: int) -> "Int8Encoder":
        """The embeddings are mapped from their file, so that processes share them."""
        try:
            names = set(FILE_NAMES) - {EMBEDDINGS_NAME}
            files: dict[str, Any] = {name: (folder / name).read_bytes() for name in names}
            files[EMBEDDINGS_NAME] = np.memmap(folder / EMBEDDINGS_NAME, mode="r")
            encoder = cls(files, window, overlap)
        except (AstralError, ImportError, MemoryError):
            raise
        except Exception as error:  # ONNX Runtime's and the tokenizer's have no narrower base
            raise AstralError(
                f"The converted encoder in {folder} is damaged: {str(error)[:200]}. "
                "Delete that folder, or run `astral cache --clear`, and it will be made again."
            ) from error
        encoder.folder = folder
        return encoder

    @property
    def settings(self) -> bytes:
        return repr((self._key, self.size, self.overlap)).encode()

    def _run(self, windows: Sequence[list[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """Only windows of one length share a batch, so there is no padding and no mask."""
        by_length = defaultdict(list)
        for index, ids in enumerate(windows):
            by_length[len(ids)].append(index)
        batches = [
            chunk
            for length, indices in sorted(by_length.items(), reverse=True)
            for chunk in chunked(indices, max(1, _BATCH_PIECES // length))
        ]

        def run(batch: list[int]) -> Iterator[tuple[int, np.ndarray]]:
            states = look_up(self._embeddings, np.array([windows[index] for index in batch]))
            return zip(batch, self._graph(states=states), strict=True)

        if (threads := min(_thread_count(), len(batches))) <= 1:
            yield from chain.from_iterable(map(run, batches))
            return
        # Each thread runs whole batches, so none waits for another, and none outlives this call.
        pool = ThreadPoolExecutor(threads)
        try:
            yield from chain.from_iterable(pool.map(run, batches))
        finally:
            pool.shutdown(cancel_futures=True)


def _thread_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() else min(usable_cores(), _MAX_THREADS)
