"""Writes the short Jsonnet file that `astral train` runs: a config, and the user's settings."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from textwrap import indent
from typing import Any

from astral_allennlp.archive.config import CONFIG_NAME, config_objects, parse_config
from astral_allennlp.archive.reading import read_members
from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.files import AnyPath

_PACKAGE = Path(__file__).resolve().parents[1]
#: Holds `training_configs` and `fixtures`. A wheel carries a copy; a checkout has its own.
STARTER_FOLDER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent
_CONFIGS = STARTER_FOLDER / "training_configs"
_CONTINUED = _CONFIGS / "lib/continued.libsonnet"

DEFAULT_CONFIG = "conll"
#: The settings whose default comes from a variable, such as ASTRAL_ENCODER for `encoder`.
_VARIABLES = ("encoder", "vectors", "unlabelled", "seed", "language", "labels", "encoding")
_PATH_SETTINGS = ("encoder", "vectors", "teacher", "unlabelled", "unlabelled_teacher", "warm_start")
_NULLABLE = (*_PATH_SETTINGS, "language", "labels", "encoding", "initial_gain")
#: Hidden fields that wire a config together, or that have an argument of their own.
_NOT_SETTINGS = {"data", "start", "start_config", "sample", "inputs", "input"}
_HEADER = "// To repeat this run: allennlp train THIS_FILE --include-package astral_allennlp\n"
_JSON_TYPES = {
    "boolean": ("true or false", (bool,)),
    "number": ("a number", (int, float)),
    "string": ("a string", (str,)),
    "array": ("a list", (list,)),
}


def compose_config(
    config: AnyPath | None, data: str, start: Path | None, settings: Mapping[str, Any]
) -> str:
    """Jsonnet that gives the same run from any folder, with no environment variable set.

    With `start` and no `config`, the network is that of the model to start from.
    """
    continues = start is not None and config is None
    base = _CONTINUED if continues else find_config(config or DEFAULT_CONFIG)
    inherited = {"start_config": _network_of(start)} if start and continues else {}

    def with_settings(chosen: Mapping[str, Any]) -> str:
        fields = {"data": data, "start": start, **chosen, **inherited}
        lines = "".join(f"{name}:: {_literal(value)},\n" for name, value in fields.items())
        return f"(import {_literal(base)}) {{\n{indent(lines, '  ')}}}\n"

    known = _check_settings(settings, base, with_settings({}))
    chosen = {
        name: parse_value(value) if name == "seed" else value
        for name in _VARIABLES
        if name in known and (value := os.environ.get(f"ASTRAL_{name.upper()}"))
    } | dict(settings)
    for name in _PATH_SETTINGS:
        is_one_path = isinstance(value := chosen.get(name), str | os.PathLike)
        if is_one_path and value and (path := Path(value).expanduser()).exists():
            chosen[name] = path.resolve()
    return _HEADER + with_settings(chosen)


def evaluate(jsonnet: str) -> Any:
    """What `allennlp train` would read from a file with this text."""
    from allennlp.common import params

    try:
        variables = params._environment_variables()
        return json.loads(params.evaluate_snippet("config", jsonnet, ext_vars=variables))
    except RuntimeError as error:
        raise AstralError(f"The config cannot be evaluated: {str(error).strip()}") from error


def find_config(config: AnyPath) -> Path:
    """A Jsonnet file, or the name of a shipped one, such as `lite`. A file that exists wins."""
    if (path := Path(config).expanduser()).is_file():
        return path.resolve()
    shipped = {
        path.relative_to(_CONFIGS).with_suffix("").as_posix(): path
        for path in [*sorted(_CONFIGS.glob("*.jsonnet")), *sorted(_CONFIGS.glob("*/*.jsonnet"))]
    }
    name = os.fspath(config).removeprefix("training_configs/").removesuffix(".jsonnet")
    if name not in shipped:
        raise AstralError(
            f"There is no config called {config}.{did_you_mean(name, shipped)} "
            f"Give a Jsonnet file, or one of: {', '.join(shipped)}."
        )
    return shipped[name]


def is_shipped(config: AnyPath | None) -> bool:
    return config is None or find_config(config).is_relative_to(_CONFIGS)


def parse_value(text: str) -> Any:
    """A setting as it is typed: JSON where it is that, and otherwise a string.

    >>> parse_value("3"), parse_value("null"), parse_value("max")
    (3, None, 'max')
    """
    try:
        return json.loads(text)
    except ValueError:
        return text


def _check_settings(settings: Mapping[str, Any], base: Path, jsonnet: str) -> list[str]:
    """Gives the names of all the config's settings, and refuses others, which Jsonnet would ignore.

    A value must be of the same type as its default, unless it is one that may be null.
    """
    hidden, kinds = evaluate(f"""
        local base = import {_literal(base)}, config = {jsonnet};
        local hidden = std.setDiff(std.objectFieldsAll(base), std.objectFields(base));
        local given = std.setInter(hidden, {_literal(sorted(settings))});
        [hidden, {{ [name]: std.type(config[name]) for name in given }}]
    """)
    if "data" not in hidden:
        raise AstralError(
            f"{base} has no `data::` setting, as it is not built on one of our configs. "
            "Train it with `allennlp train`."
        )
    known = [name for name in hidden if name not in _NOT_SETTINGS]
    for name, value in settings.items():
        if name not in known:
            hint = did_you_mean(name.rpartition(".")[2], known)
            raise AstralError(
                f"There is no setting called {name}.{hint} This config has: {', '.join(known)}."
            )
        if kinds[name] in _JSON_TYPES and name not in _NULLABLE:
            description, types = _JSON_TYPES[kinds[name]]
            if type(json.loads(_literal(value))) not in types:
                raise AstralError(f"The setting {name} must be {description}, not {value!r}.")
    return known


def _network_of(start: Path) -> dict[str, Any]:
    """The parts of an archive's config that a run needs in order to go on from its weights."""
    stored = parse_config(read_members(start, [CONFIG_NAME]).get(CONFIG_NAME, b"{}"))
    if stored.get("dataset_reader", {}).get("type") != "astral_ner":
        raise AstralError(f"{start} is not one of our models, so a run cannot start from it.")
    for section in config_objects(stored["model"]):
        # These gave the earlier run its first weights, and may be long gone.
        section.pop("pretrained_file", None)
        section.pop("initializer", None)
    optimizer = stored.get("trainer", {}).get("optimizer", {})
    return {
        "model": stored["model"],
        "token_indexers": stored["dataset_reader"].get("token_indexers"),
        "data_loader": stored.get("data_loader", {}),
        "min_count": stored.get("vocabulary", {}).get("min_count"),
        "parameter_groups": optimizer.get("parameter_groups"),
    }


def _literal(value: Any) -> str:
    """JSON is also Jsonnet."""
    return json.dumps(value, indent=2, ensure_ascii=False, default=to_plain_value)


def to_plain_value(value: Any) -> Any:
    """For `json.dumps`: a path as its string, and NumPy's numbers and arrays as Python's."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise AstralError(f"{value!r} cannot be written as JSON.")
