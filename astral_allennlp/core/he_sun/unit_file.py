"""Pretrained vectors of Chinese units, and the file that holds them."""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.files import atomic_write

#: Raise this when the file's layout or the spelling of a unit changes.
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Vectors:
    units: Sequence[str]
    rows: np.ndarray  # (units, dim)


def write_vectors(tables: Mapping[str, Vectors], path: Path) -> None:
    """A NumPy `.npz` with no pickles in it. It appears whole, or not at all."""
    arrays = {"version": np.array(FORMAT_VERSION)}
    for kind, vectors in tables.items():
        arrays[f"{kind}_units"] = np.frombuffer(" ".join(vectors.units).encode(), np.uint8)
        arrays[f"{kind}_vectors"] = vectors.rows.astype(np.float16)
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_vectors(path: Path, kind: str) -> Vectors:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            check_version(str(path), int(arrays["version"]), FORMAT_VERSION)
            units = arrays[f"{kind}_units"].tobytes().decode().split()
            return Vectors(units, arrays[f"{kind}_vectors"])
    except FileNotFoundError as error:
        raise AstralError(f"{path}: there is no such file of vectors") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise AstralError(f"{path} is damaged, or was not written by `astral pretrain`") from error
