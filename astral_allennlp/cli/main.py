"""Gathers the commands, and turns a user's mistake into one message."""

import importlib
import pkgutil
import sys

if sys.version_info < (3, 11):  # AllenNLP's spaCy holds typer at 0.4 there
    sys.exit("error: `astral` needs Python 3.11. On 3.10, `allennlp train` and `predict` work.")

import typer

from astral_allennlp.cli import commands
from astral_allennlp.errors import AstralError


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def astral() -> None:
        """Prepare data for the ASTRAL taggers, judge their output and ship them."""

    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        app.command()(getattr(module, found.name))
    return app


def run() -> None:
    try:
        build_app()(prog_name="astral")
    except (AstralError, OSError) as error:
        sys.exit(f"error: {error}")
