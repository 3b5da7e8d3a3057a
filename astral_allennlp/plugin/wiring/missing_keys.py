"""Finds every key that a config lacks. AllenNLP stops at the first, once it has read the data."""

from collections.abc import Iterator
from inspect import Parameter
from typing import Any, get_args, get_origin

from allennlp.common import FromParams, Lazy
from allennlp.common.from_params import remove_optional

from astral_allennlp.plugin.wiring.components import resolve
from astral_allennlp.plugin.wiring.input_dims import INPUT_DIM_NAMES
from astral_allennlp.plugin.wiring.reader_defaults import as_component

#: The arguments that AllenNLP passes to a component by itself.
SUPPLIED = frozenset(
    {"self", "serialization_dir", "local_rank", "vocab", "instances", "reader", "data_path"}
    | {"model", "data_loader", "optimizer", "model_parameters", "parameters"}
    | {"num_epochs", "num_steps_per_epoch"}
)


def missing_keys(
    annotation: Any, value: Any, path: str = "", supplied: frozenset[str] = SUPPLIED
) -> Iterator[str]:
    """The dotted keys that `value` lacks, if it is to build an argument of that annotation."""
    annotation = remove_optional(annotation)
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Lazy:
        yield from missing_keys(inner[0], value, path, supplied)
    elif origin in (dict, list) and inner and isinstance(value, origin):
        for key, part in value.items() if origin is dict else enumerate(value):
            yield from missing_keys(inner[-1], part, f"{path}{key}.", SUPPLIED)
    elif isinstance(value, str | dict) and hasattr(annotation, "from_params"):
        yield from _missing_arguments(annotation, as_component(value), path, supplied)


def _missing_arguments(
    base: Any, config: dict[str, Any], path: str, supplied: frozenset[str]
) -> Iterator[str]:
    cls, arguments = resolve(base, config)
    if "_pretrained" in config or (cls and _reads_its_own_config(cls)):
        return
    if cls is None and "type" not in config:
        yield f"{path}type"
    for name, argument in arguments.items():
        if name in config:
            is_stacked = name in getattr(cls, "stack", ())[1:]
            inferred = supplied.union(INPUT_DIM_NAMES if is_stacked else ())
            yield from missing_keys(argument.annotation, config[name], f"{path}{name}.", inferred)
        elif _is_required(argument, supplied):
            yield path + name


def _is_required(argument: Parameter, supplied: frozenset[str]) -> bool:
    has_default = argument.default is not argument.empty or argument.kind is argument.VAR_KEYWORD
    # The run's own `model` is still to be built, where the trainer's is handed to it.
    is_supplied = argument.name in supplied and get_origin(argument.annotation) is not Lazy
    return not (has_default or is_supplied)


def _reads_its_own_config(cls: Any) -> bool:
    """Another plugin's class may take keys that its signature does not show."""
    module = getattr(cls, "from_params", cls).__module__
    return module != FromParams.__module__ and not module.startswith("astral_allennlp.")
