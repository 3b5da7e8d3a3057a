"""Gathers the commands, and turns a user's mistake into one message."""

import importlib
import io
import sys
from typing import Annotated

import typer

from astral_allennlp import __version__
from astral_allennlp.cli import commands
from astral_allennlp.cli.closed_pipe import exit_on_closed_pipe
from astral_allennlp.cli.options.repeats import NoRepeatsCommand
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.highlighting import printable

#: As `--help` lists them: each job's heading, its folder under `commands/`, and its commands.
_JOBS = [
    ("Tag text", "tagging", ["tag", "index", "show", "serve"]),
    ("Prepare labelled data", "labels", ["check", "convert", "split", "download", "suggest"]),
    ("Train a model", "training", ["train", "distill", "init", "pretrain"]),
    ("See how good a model is", "scoring", ["score", "compare", "report", "curve", "calibrate"]),
    ("Look after models", "models", ["info", "export", "cache"]),
]


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def astral(
        version: Annotated[
            bool, typer.Option("--version", callback=_show_version, help="Show the version.")
        ] = False,
    ) -> None:
        """Find named entities in text, train your own tagger, and score it."""

    for heading, folder, names in _JOBS:
        for name in names:
            module = importlib.import_module(f"{commands.__name__}.{folder}.{name}")
            app.command(cls=NoRepeatsCommand, rich_help_panel=heading)(getattr(module, name))
    return app


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets UTF-8 in any locale. A terminal gets what it can show.
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        build_app()(prog_name="astral")
    except BrokenPipeError:
        exit_on_closed_pipe()
    except (AstralError, OSError) as error:
        sys.exit(printable(f"error: {error}"))
    except ModuleNotFoundError as error:  # as in an environment that was made only to tag
        sys.exit(f"error: this needs {error.name}, which is not installed.")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"astral {__version__}")
        raise typer.Exit
