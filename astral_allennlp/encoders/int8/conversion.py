"""Converts an encoder to int8, once, into a folder of the cache."""

import json
import os
import shutil
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import numpy as np

from astral_allennlp.cache import cache_folder
from astral_allennlp.encoders.hub import find_encoder, weight_files
from astral_allennlp.encoders.int8.checkpoint import TOKENIZER_NAME, Checkpoint, has_plain_files
from astral_allennlp.encoders.int8.graph import layers_graph, round_rows
from astral_allennlp.encoders.vocabulary import reading_plain_text, vocabulary_digest
from astral_allennlp.errors import AstralError
from astral_allennlp.files import file_hash
from astral_allennlp.garbage_collection import release_freed_memory
from astral_allennlp.messages import log

#: Raise this when a file changes its meaning, or the same weights would give other features.
FORMAT_VERSION = 1
DESCRIPTION_NAME, GRAPH_NAME, EMBEDDINGS_NAME = "encoder.json", "layers.onnx", "embeddings.bin"
FILE_NAMES = DESCRIPTION_NAME, GRAPH_NAME, EMBEDDINGS_NAME, TOKENIZER_NAME

_ROWS_AT_ONCE = 4096
# Which channels are large depends on the model more than on the text, so a paragraph is enough.
_CALIBRATION = (
    "Harbour Works Ltd said on Tuesday that its profit rose 12.5 percent, to $48 million. "
    '"We are pleased, but it is early," a spokeswoman told reporters in Lisbon. She gave no '
    "forecast for 2031. RESULTS: Norway 3, Chile 1 (half-time 0-0). The river, which rises in the "
    "Alps, floods most springs; who will pay for the new bridge? lol no idea #traffic"
)


def embedding_type(dim: int) -> np.dtype:
    """The file of embeddings has one such record for each wordpiece."""
    return np.dtype([("integers", "i1", dim), ("scale", "<f4")])


def look_up(embeddings: np.ndarray, ids: np.ndarray) -> np.ndarray:
    records = embeddings[ids]
    return records["integers"] * records["scale"][..., None]


def convert_by_name(name: str, revision: str | None, layers: int, bands: int | None) -> Path:
    """`name` is a folder or a Hugging Face id. Once a revision is converted, only that is read."""

    def read() -> Checkpoint:
        return Checkpoint.from_folder(_find_plain_files(name, revision)[0])

    if revision and not os.path.isdir(name):  # noqa: PTH112 - unlike Path's, it takes any string
        return convert(f"{name}@{revision}", read, layers, bands)
    folder, commit = _find_plain_files(name, revision)
    files = folder / "config.json", folder / TOKENIZER_NAME, *weight_files(folder)
    source = f"{name}@{commit}" if commit else "".join(map(file_hash, files))
    return convert(source, read, layers, bands)


def convert(source: str, read: Callable[[], Checkpoint], layers: int, bands: int | None) -> Path:
    """The folder of the converted encoder. `source` is unique to what `read` would give."""
    key = sha256(repr((source, layers, bands)).encode()).hexdigest()[:20]
    folder = cache_folder() / "encoders" / f"v{FORMAT_VERSION}-{key}"
    if folder.is_dir():
        return folder
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Of several processes that start together, one converts and the others wait.
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                unfinished = folder.with_suffix(".part")
                shutil.rmtree(unfinished, ignore_errors=True)  # a process that was killed left it
                unfinished.mkdir()
                _write(read, layers, bands, unfinished)
                unfinished.rename(folder)
    except OSError as error:
        raise AstralError(
            f"Could not convert the encoder into {folder.parent}: {error}. "
            "Set ASTRAL_CACHE to another folder, or make room with `astral cache --clear`."
        ) from error
    release_freed_memory()
    return folder


def _find_plain_files(name: str, revision: str | None) -> tuple[Path, str | None]:
    folder, commit = find_encoder(name, revision)
    if not has_plain_files(folder):
        raise AstralError(f"The encoder {name!r} lacks model.safetensors or {TOKENIZER_NAME}.")
    return folder, commit


def _write(read: Callable[[], Checkpoint], layers: int, bands: int | None, folder: Path) -> None:
    from tokenizers import Tokenizer

    try:
        weights = read()
        log.info(f"Converting the encoder to int8, in {folder.parent}. This happens only once.")
        (folder / TOKENIZER_NAME).write_text(weights.tokenizer_json, encoding="utf-8")
        tokenizer = reading_plain_text(Tokenizer.from_str(weights.tokenizer_json))
        ids = tokenizer.encode(_CALIBRATION).ids[: weights.config["max_position_embeddings"] - 2]
        vocabulary = vocabulary_digest(tokenizer)
        del tokenizer  # a multilingual one takes hundreds of megabytes

        dim = weights.config["hidden_size"]
        identity = _write_embeddings(weights, folder / EMBEDDINGS_NAME) + vocabulary
        embeddings = np.memmap(folder / EMBEDDINGS_NAME, embedding_type(dim), "r")
        sample = look_up(embeddings, np.array([ids]))
        (folder / GRAPH_NAME).write_bytes(layers_graph(weights, layers, bands, sample))
    except (AstralError, ImportError, MemoryError, OSError):
        raise
    except Exception as error:  # those of safetensors and tokenizers have no narrower base
        raise AstralError(f"The encoder's files are damaged, or no BERT's: {error!r}") from error
    description = {
        "format_version": FORMAT_VERSION,
        "identity": identity.hex(),
        "key": folder.stem,
        "bands": bands,
        "dim": dim,
        "pieces": len(embeddings),
    }
    (folder / DESCRIPTION_NAME).write_text(json.dumps(description))


def _write_embeddings(weights: Checkpoint, path: Path) -> bytes:
    """Gives their digest, as `Pretrained.identity` has it."""
    from ml_dtypes import bfloat16

    digest, count = sha256(), weights.config["vocab_size"]
    with path.open("wb") as file:
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = slice(start, min(start + _ROWS_AT_ONCE, count))
            vectors = weights.read_rows("embeddings.word_embeddings.weight", rows)
            digest.update(vectors.astype(bfloat16).tobytes())
            records = np.empty(len(vectors), embedding_type(vectors.shape[1]))
            records["integers"], records["scale"] = round_rows(vectors)
            file.write(records.tobytes())
    return digest.digest()
