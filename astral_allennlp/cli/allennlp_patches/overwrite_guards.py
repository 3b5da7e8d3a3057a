"""Stops a command from destroying what it was about to read, or from replacing a file unasked."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from astral_allennlp.compat.patching import around, patches
from astral_allennlp.files import refuse_to_overwrite, refuse_to_replace

_PATH_KEYS = ("_path", "_file", "directory", "model_name")
_STDIN = Path("/dev/stdin")
#: What makes a run's folder a model.
_MODEL_FILES = "config.json", "meta.json", "*.th", "model.tar.gz", "vocabulary/*", "encoders/**/*"


@patches("allennlp.commands.predict")
def guard_the_inputs_of_predict(predict: Any) -> None:
    """An `--output-file` erases whatever it names, even the input or the model."""
    _add_force(predict.Predict)

    @around(predict, "_predict")
    def run(original: Callable[[Namespace], None], args: Namespace) -> None:
        redirected = args.input_file == "-" and _STDIN.is_file()
        source = str(_STDIN) if redirected else args.input_file
        _refuse([args.output_file], [source, *_model_files(args)], getattr(args, "force", False))
        original(args)


@patches("allennlp.commands.evaluate")
def guard_the_inputs_of_evaluate(evaluate: Any) -> None:
    """Either of its output options erases whatever it names, even the input or the model."""
    _add_force(evaluate.Evaluate)

    @around(evaluate, "evaluate_from_args")
    def run(original: Callable[[Namespace], Any], args: Namespace) -> Any:
        outputs = f"{args.output_file or ''},{args.predictions_output_file or ''}".split(",")
        _refuse(
            outputs,
            [*args.input_file.split(","), *_model_files(args)],
            getattr(args, "force", False),
        )
        return original(args)


@patches("allennlp.commands.train")
def guard_the_inputs_of_train(train: Any) -> None:
    """`--force` empties the run's folder, even of the config, the data or an earlier model."""

    @around(train, "train_model_from_args")
    def run(original: Callable[[Namespace], None], args: Namespace) -> None:
        if args.force:
            params = train.Params.from_file(args.param_path, args.overrides)
            paths = (
                os.path.expanduser(path)  # noqa: PTH111 - Path's fails on an unknown user
                for key, value in params.as_flat_dict().items()
                # A bare word, such as `mean`, is a setting even if a folder has that name.
                if isinstance(value, str) and (key.endswith(_PATH_KEYS) or not value.isidentifier())
                for path in _paths_in(key, value.partition("::")[0])
            )
            _refuse([args.serialization_dir], [args.param_path, *paths], force=True)
        original(args)


def _add_force(subcommand: Any) -> None:
    @around(subcommand, "add_subparser")
    def add_subparser(original: Callable[..., ArgumentParser], *args: Any) -> ArgumentParser:
        parser = original(*args)
        parser.add_argument("--force", action="store_true", help="replace an output that exists")
        return parser


def _paths_in(key: str, value: str) -> list[str]:
    """Only a data path may join several datasets, each with its types."""
    from astral_allennlp.corpus.datasets import parse_datasets

    if not key.endswith("_data_path"):
        return [value]
    return [str(dataset.path) for dataset in parse_datasets(value)]


def _model_files(args: Namespace) -> list[str | None]:
    inside = (path for pattern in _MODEL_FILES for path in Path(args.archive_file).glob(pattern))
    return [args.archive_file, args.weights_file, *map(str, inside)]


def _refuse(outputs: Iterable[str | None], inputs: Sequence[str | None], force: bool) -> None:
    for output in filter(None, outputs):
        refuse_to_overwrite(output, inputs)
        refuse_to_replace(output, force)
