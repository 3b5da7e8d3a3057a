"""The AllenNLP config inside an archive, which is read as data and never evaluated."""

import json
from collections.abc import Iterator
from copy import deepcopy
from pathlib import PureWindowsPath
from typing import Any

from astral_allennlp.errors import AstralError

CONFIG_NAME = "config.json"
#: The values under these keys say where training read from. Loading a model uses none of them.
_TRAINING_PATHS = (
    *("train_data_path", "validation_data_path", "test_data_path", "unlabelled_data_path"),
    *("sample", "directory", "pretrained_file", "weights_file_path", "warm_start"),
    *("pieces_from", "vectors_file", "teacher"),
)


def parse_config(content: bytes) -> dict[str, Any]:
    try:
        return {**json.loads(content, object_hook=_refuse_remote_code)}
    except (ValueError, TypeError, RecursionError) as error:
        raise AstralError(f"The archive's {CONFIG_NAME} is not JSON: {error}") from error


def config_objects(config: Any) -> Iterator[dict[str, Any]]:
    """Every object in a config, at any depth."""
    if isinstance(config, dict):
        yield config
        config = list(config.values())
    if isinstance(config, list):
        for part in config:
            yield from config_objects(part)


def is_ours(config: dict[str, Any]) -> bool:
    """Our patches are also in force when AllenNLP trains models that have nothing to do with us."""
    return any(str(section.get("type")).startswith("astral_") for section in config_objects(config))


def encoder_names(config: dict[str, Any]) -> list[str]:
    named = (section.get("model_name") for section in config_objects(config.get("model")))
    return list(dict.fromkeys(name for name in named if isinstance(name, str)))


def without_training_paths(config: dict[str, Any]) -> dict[str, Any]:
    """A copy in which each file that only training read is named without its folders."""
    config = deepcopy(config)
    for section in config_objects(config):
        for key in section.keys() & _TRAINING_PATHS:
            section[key] = _file_names(section[key])
    return config


def file_name(path: str) -> str:
    return PureWindowsPath(path).name  # which splits at either kind of slash


def _file_names(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _file_names(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_file_names, value))
    # One data path may join several datasets.
    return " + ".join(map(file_name, value.split(" + "))) if isinstance(value, str) else value


def _refuse_remote_code(section: dict[str, Any]) -> dict[str, Any]:
    if section.get("trust_remote_code"):
        raise AstralError("The archive asks to run code that comes with a model, and is refused.")
    return section
