"""Patches that make the `allennlp` command friendlier: its errors, options and streaming."""

import json
import logging
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from itertools import count
from pathlib import Path
from typing import Any

from astral_allennlp.cli.allennlp_patches.console import quieten_console
from astral_allennlp.cli.closed_pipe import exit_on_closed_pipe
from astral_allennlp.compat.patching import around, patches
from astral_allennlp.errors import AstralError


@patches("allennlp.commands")
def show_mistakes_without_a_traceback(commands: Any) -> None:
    """A wrong path or option ends in a page of traceback. That goes to the log instead."""
    from allennlp.common.checks import ConfigurationError
    from allennlp.common.util import SigTermReceived

    @around(commands, "main")
    def main(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        quieten_console()
        try:
            original(*args, **kwargs)
        except BrokenPipeError:
            exit_on_closed_pipe()
        except (AstralError, ConfigurationError, OSError) as error:
            logging.getLogger(commands.__name__).info("The command failed", exc_info=True)
            sys.exit(f"error: {error}")
        except (KeyboardInterrupt, SigTermReceived) as stop:
            advice = " To go on, add --recover and -s with its folder." * ("train" in sys.argv[1:2])
            print(f"Stopped.{advice}", file=sys.stderr)
            sys.exit(130 if isinstance(stop, KeyboardInterrupt) else 143)


def _make_optional(subcommand: Any, flag: str, text: str) -> None:
    """Makes a flag optional, with None as its default and `text` as its help."""

    @around(subcommand, "add_subparser")
    def add_subparser(original: Callable[..., ArgumentParser], *args: Any) -> ArgumentParser:
        parser = original(*args)
        option = parser._option_string_actions[flag]
        option.required, option.default, option.help = False, None, text
        return parser


@patches("allennlp.commands.train")
def make_the_run_folder_optional(train: Any) -> None:
    """Stock `train` insists on `-s`."""

    _make_optional(train.Train, "-s", "the run's folder (default = a new folder under runs/)")

    @around(train, "train_model_from_args")
    def run(original: Callable[[Namespace], None], args: Namespace) -> None:
        if args.serialization_dir is not None:
            return original(args)
        if args.recover:
            raise AstralError("--recover needs -s, to name the run that should go on.")
        folder = _new_run_folder(Path(args.param_path).stem)
        args.serialization_dir = str(folder)
        try:
            return original(args)
        finally:
            if not any(folder.iterdir()):
                folder.rmdir()


def _new_run_folder(name: str) -> Path:
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    folder = Path("runs", stem)
    for attempt in count(2):
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
        folder = Path("runs", f"{stem}-{attempt}")
    return folder


@patches("allennlp.commands.predict")
def let_a_predictor_read_its_own_file(predict: Any) -> None:
    """Stock `predict` goes a line at a time, stops at a bad one, and reads the locale's encoding.

    A predictor with a `predict_file` method is given the whole job instead.
    """

    text = "how many records to tag at once (default = the predictor's choice)"
    _make_optional(predict.Predict, "--batch-size", text)

    class PredictManager(predict._PredictManager):
        def __init__(
            self, predictor: Any, source: str, target: str | None, size: int | None, *rest: Any
        ) -> None:
            self.whole_job = hasattr(predictor, "predict_file") and not rest[1]
            self.target, self.size = target, size
            super().__init__(
                predictor, source, None if self.whole_job else target, size or 1, *rest
            )

        def run(self) -> None:
            if not self.whole_job:
                return super().run()
            source = self._input_file
            return self._predictor.predict_file(
                source if source == "-" else predict.cached_path(source),
                self.target,
                echo=self._print_to_console,
                batch_size=self.size,
            )

    predict._PredictManager = PredictManager


@patches("allennlp.commands.predict")
def explain_broken_predictor_arguments(predict: Any) -> None:
    """`--predictor-args` is JSON, which is easy to get wrong, since `--overrides` is Jsonnet."""

    @around(predict, "_get_predictor")
    def get_predictor(original: Callable[[Namespace], Any], args: Namespace) -> Any:
        try:
            dict(**json.loads(args.predictor_args.strip() or "{}"))
        except (ValueError, TypeError) as error:
            example = '{"threshold": 0.5}'
            raise AstralError(f"--predictor-args must be a JSON object, like {example}") from error
        return original(args)


@patches("allennlp.commands.evaluate")
def show_the_scores_of_evaluate(evaluate: Any) -> None:
    """Stock `evaluate` shows its scores only if it is also told to write them to a file."""

    @around(evaluate, "evaluate_from_args")
    def run(original: Callable[[Namespace], Any], args: Namespace) -> Any:
        metrics = original(args)
        if not args.output_file:
            print(json.dumps(metrics, indent=2))
        return metrics


@patches("allennlp.common.util")
def serialise_dataclasses(util: Any) -> None:
    """`evaluate --predictions-output-file` stops at a dataclass in a batch's metadata."""

    @around(util, "sanitize")
    def sanitize(original: Callable[[Any], Any], value: Any) -> Any:
        if (
            is_dataclass(value)
            and not hasattr(value, "to_json")
            and not hasattr(value, "__slots__")
        ):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        return original(sorted(value) if isinstance(value, frozenset) else value)
