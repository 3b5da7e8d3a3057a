"""The copies of its encoders that an exported archive carries."""

import json
from collections.abc import Mapping
from pathlib import Path

from astral_allennlp.archive.manifest import Encoder
from astral_allennlp.errors import check_version

ENCODERS_FOLDER = "encoders"
#: The int8 form of the encoder, for a model that runs on ONNX Runtime.
CONVERTED_FOLDER = f"{ENCODERS_FOLDER}/int8"
#: Maps each `model_name` of the config to a folder beside it.
_INDEX = Path(ENCODERS_FOLDER, "index.json")
_INDEX_VERSION = 1


def carried_encoders(model_folder: Path) -> dict[str, Path]:
    """For each `model_name` of which an unpacked archive has a copy, the folder of that copy."""
    index_file = model_folder / _INDEX
    if not index_file.is_file():
        return {}
    index = json.loads(index_file.read_bytes())
    check_version("The exported encoders", index["format_version"], _INDEX_VERSION)
    return {name: index_file.parent / folder for name, folder in index["folders"].items()}


def name_in_index(model_name: str, copies: Mapping[str, Path]) -> str:
    """An encoder that came from a folder is listed without the path to that folder."""
    short = Encoder.of(model_name).name
    return short if short in copies and model_name not in copies else model_name


def write_index(model_folder: Path, copies: Mapping[str, Path]) -> None:
    index = {"format_version": _INDEX_VERSION, "folders": {n: p.name for n, p in copies.items()}}
    (model_folder / _INDEX).write_text(json.dumps(index))
