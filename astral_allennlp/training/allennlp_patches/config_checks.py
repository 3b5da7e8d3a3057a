"""Patches to how AllenNLP reads a config, which it offers no hook for."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from astral_allennlp.archive.config import is_ours
from astral_allennlp.archive.location import find_model
from astral_allennlp.compat.patching import around, patches
from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.plugin.wiring.reader_defaults import complete_readers

_PATHS = {"ASTRAL_DATA", "ASTRAL_ENCODER", "ASTRAL_START", "ASTRAL_UNLABELLED", "ASTRAL_VECTORS"}
#: Their subclasses pass `**kwargs` only to a base class, so every valid option is in a signature.
_STRICT = {"DatasetReader", "Model", "TokenIndexer", "Trainer"}


@patches("allennlp.common.params")
def allow_optional_variables(params: Any) -> None:
    """`std.extVar` has no default, so the `ASTRAL_*` variables that are set come as one object.

    A config reads it with `std.parseJson(std.extVar('astral_environment'))`. Paths are made
    absolute, so that a run can be recovered, and its encoder found, from any folder.
    """

    @around(params, "_environment_variables")
    def variables(original: Callable[[], dict[str, str]]) -> dict[str, str]:
        environment = original()
        ours = {
            name: _absolute(name, value) if name in _PATHS else value
            for name, value in environment.items()
            if name.startswith("ASTRAL_") and value
        }
        return {**environment, "astral_environment": json.dumps(ours)}


@patches("allennlp.common.params")
def explain_broken_configs(params: Any) -> None:
    """A Jsonnet error or a stray override is the user's to fix, but comes as a built-in error."""

    @around(params.Params, "from_file")
    def from_file(original: Callable[..., Any], params_file: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(params_file, *args, **kwargs)
        except (RuntimeError, ValueError) as error:
            raise AstralError(f"{params_file}: {str(error).strip()}") from error

    params.Params.from_file = staticmethod(params.Params.from_file)


@patches("allennlp.common.params")
def infer_what_the_reader_needs(params: Any) -> None:
    """A reader is built before its model, and is never shown the model's part of the config."""

    @around(params.Params, "__init__")
    def build(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if not self.history and isinstance(self.params, dict):
            complete_readers(self.params)


@patches("allennlp.commands.train")
def name_every_missing_key(train: Any) -> None:
    @around(train, "train_model")
    def train_model(original: Callable[..., Any], params: Any, *args: Any, **kwargs: Any) -> Any:
        from astral_allennlp.plugin.wiring.missing_keys import missing_keys

        config = params.params
        if is_ours(config) and (keys := list(missing_keys(train.TrainModel, config))):
            raise AstralError("\n  ".join(["The config lacks these required keys:", *keys]))
        return original(params, *args, **kwargs)


@patches("allennlp.common.from_params")
def refuse_unknown_options(from_params: Any) -> None:
    """AllenNLP passes any option at all, even a mistyped one, to a class that takes `**kwargs`.

    Most classes then raise a `TypeError`, but the trainer silently ignores `num_epoch`.
    """

    @around(from_params, "create_kwargs")
    def create_kwargs(
        original: Callable[..., dict[str, Any]],
        constructor: Any,
        cls: type,
        *args: Any,
        **extras: Any,
    ) -> dict[str, Any]:
        kwargs = original(constructor, cls, *args, **extras)
        if _STRICT.intersection(base.__name__ for base in cls.__mro__):
            owners = (vars(base).get("__init__") for base in cls.__mro__)
            functions = [constructor, *filter(inspect.isfunction, owners)]
            known = {name for each in functions for name in inspect.signature(each).parameters}
            for name in sorted(kwargs.keys() - known - {"run_sanity_checks"}):
                raise AstralError(
                    f"{cls.__name__} has no option called {name}.{did_you_mean(name, known)}"
                )
        return kwargs


@patches("allennlp.common.params")
def suggest_the_nearest_name(params: Any) -> None:
    """A mistyped `type` gets a list of every registered name, and misleading advice on imports."""

    @around(params.Params, "pop_choice")
    def pop_choice(
        original: Callable[..., Any],
        self: Any,
        key: str,
        choices: list[Any],
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        name = self.params.get(key)
        unknown = isinstance(name, str) and name not in choices and "." not in name
        if unknown and (hint := did_you_mean(name, map(str, choices))):
            raise params.ConfigurationError(f"{self.history}{key} cannot be {name}.{hint}")
        return original(self, key, choices, *args, **kwargs)


@patches("allennlp.common.from_params")
def explain_values_of_the_wrong_type(from_params: Any) -> None:
    """A string where a number belongs raises a `TypeError` that does not show the string."""

    @around(from_params, "construct_arg")
    def construct_arg(
        original: Callable[..., Any], owner: str, name: str, value: Any, *args: Any, **extras: Any
    ) -> Any:
        try:
            return original(owner, name, value, *args, **extras)
        except TypeError as error:
            if args[0] not in (bool, int, float, str):
                raise
            raise from_params.ConfigurationError(
                f"{owner}'s {name} must be of type {args[0].__name__}, not {value!r}."
            ) from error


@patches("allennlp.data.data_loaders.multiprocess_data_loader")
def pass_the_batch_size_to_the_sampler(module: Any) -> None:
    """Overriding `data_loader.batch_size`, or `evaluate --batch-size`, clashes with a sampler."""

    @around(module.MultiProcessDataLoader, "__init__")
    def build(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        if kwargs.get("batch_size") and hasattr(kwargs.get("batch_sampler"), "batch_size"):
            kwargs["batch_sampler"].batch_size = kwargs.pop("batch_size")
        original(*args, **kwargs)


def _absolute(variable: str, value: str) -> str:
    """The absolute path that a variable names. A Hugging Face id or a URL is left alone."""
    path = Path(value).expanduser()
    if variable == "ASTRAL_START":
        with suppress(AstralError):
            path = find_model(value)
    with suppress(OSError):
        return str(path.resolve(strict=True))
    return value
