"""Reads a BERT's weights a tensor at a time, so that they are never all in memory."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from astral_allennlp.encoders.hub import weight_files

#: The architectures whose layers are the same as BERT's.
BERT_FAMILY = {"bert", "camembert", "roberta", "xlm-roberta"}
TOKENIZER_NAME = "tokenizer.json"


@dataclass(frozen=True)
class Checkpoint:
    #: As in `config.json`.
    config: Mapping[str, Any]
    tokenizer_json: str
    #: Gives some rows of a weight in float32, by the name that it has in a bare `BertModel`.
    read_rows: Callable[[str, slice], np.ndarray]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.read_rows(name, slice(None))

    @classmethod
    def from_folder(cls, folder: Path) -> "Checkpoint":
        import ml_dtypes  # noqa: F401 - teaches NumPy bfloat16, in which weights may be stored
        from safetensors import safe_open

        places: dict[str, tuple[Path, str]] = {}
        for file in weight_files(folder):
            with safe_open(file, "numpy") as stored:
                places |= {_bare_name(key): (file, key) for key in stored.keys()}  # noqa: SIM118

        def read_rows(name: str, rows: slice) -> np.ndarray:
            file, key = places[name]
            # The file is mapped into memory, and all that was read stays there until it is closed.
            with safe_open(file, "numpy") as stored:
                return stored.get_slice(key)[rows].astype(np.float32)

        config = json.loads((folder / "config.json").read_bytes())
        return cls(config, (folder / TOKENIZER_NAME).read_text(encoding="utf-8"), read_rows)


def is_convertible(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in BERT_FAMILY
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type") in (None, "absolute")
        and not config.get("is_decoder")
    )


def has_plain_files(folder: Path) -> bool:
    """Whether its weights and its tokenizer can be read with neither torch nor transformers."""
    suffixes = {file.suffix for file in weight_files(folder)}
    return suffixes == {".safetensors"} and (folder / TOKENIZER_NAME).is_file()


def _bare_name(key: str) -> str:
    """A checkpoint with a head puts its encoder under a prefix, and early ones use Greek."""
    key = re.sub(r"^(bert|roberta)\.", "", key)
    return key.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
