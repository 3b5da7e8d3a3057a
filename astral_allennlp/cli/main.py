"""Gathers the commands, and turns a user's mistake into one message."""

import importlib
import pkgutil
import sys
import warnings

if sys.version_info < (3, 11):  # AllenNLP's spaCy holds typer at 0.4 there
    sys.exit("error: `astral` needs Python 3.11. On 3.10, `allennlp train` and `predict` work.")

import typer

from astral_allennlp.cli import commands
from astral_allennlp.cli.closed_pipe import exit_on_closed_pipe
from astral_allennlp.errors import AstralError


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def astral() -> None:
        """Find named entities in text, train your own tagger, and score it."""

    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        app.command()(getattr(module, found.name))
    return app


def run() -> None:
    warnings.showwarning = _show_warning
    try:
        build_app()(prog_name="astral")
    except BrokenPipeError:
        exit_on_closed_pipe()
    except (AstralError, OSError) as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:  # as in an environment that was made only to tag
        sys.exit(f"error: this needs {error.name}, which is not installed.")


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Without the file and line of our code, which mean nothing to someone running a command."""
    typer.echo(f"warning: {message}", err=True)
