"""Keeps each document's features in a file, so that later epochs and runs only read them."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import filterfalse
from math import prod
from pathlib import Path

import numpy as np

from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write

#: Raise this when the files, or the way features are computed, change.
FORMAT_VERSION = 1


class FeatureCache:
    """A file is float16 rows, one a word, then their CRC-32. Its name is a digest of the words."""

    def __init__(self, root: Path, settings: bytes) -> None:
        self.folder = root / f"v{FORMAT_VERSION}-{sha256(settings).hexdigest()[:20]}"

    def path(self, words: Sequence[str]) -> Path:
        return self.folder / sha256(json.dumps(words).encode()).hexdigest()[:32]

    def is_whole(self, path: Path) -> bool:
        try:
            stored = memoryview(path.read_bytes())
        except OSError:
            return False
        return len(stored) > 4 and stored[-4:] == _checksum(stored[:-4])

    def claim(self, paths: Iterable[Path]) -> Iterator[list[Path]]:
        """Yields those of `paths` that must be computed, one shard at a time.

        A process holds a shard's lock until it asks for the next, so two runs that share the cache
        never encode the same text. It waits for the shards that others hold only at the end.
        """
        from filelock import FileLock, Timeout

        shards: defaultdict[str, list[Path]] = defaultdict(list)
        for path in filterfalse(self.is_whole, dict.fromkeys(paths)):
            shards[path.name[0]].append(path)
        for blocking in (False, True):
            for name in sorted(shards):
                with self._explaining_failure(), suppress(Timeout):
                    self.folder.mkdir(parents=True, exist_ok=True)
                    lock = FileLock(self.folder / f"{name}.lock").acquire(blocking=blocking)
                    with lock:
                        yield list(filterfalse(self.is_whole, shards.pop(name)))

    def write(self, path: Path, features: np.ndarray) -> None:
        """Other runs may share the cache, so a file appears whole or not at all."""
        rows = features.tobytes()
        with self._explaining_failure(), atomic_write(path) as temporary:
            temporary.write_bytes(rows + _checksum(rows))

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise AstralError(
                f"Could not write to the feature cache in {self.folder}: {error.strerror}. "
                "Set ASTRAL_CACHE to another folder, or make room with `astral cache --clear`."
            ) from error


def read_rows(path: Path, word_shape: tuple[int, ...], start: int, end: int) -> np.ndarray:
    """The rows of words `start:end`, from a file of the cache."""
    width = prod(word_shape)
    rows = np.fromfile(path, np.float16, count=(end - start) * width, offset=2 * start * width)
    return rows.reshape(end - start, *word_shape)


def _checksum(rows: bytes | memoryview) -> bytes:
    return zlib.crc32(rows).to_bytes(4, "big")
