import signal
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from astral_allennlp.cli import corpus_options
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError


@corpus_options.with_read_options
def train(
    data: Annotated[
        list[str],
        typer.Argument(
            metavar="DATA...",
            help="A labelled file, or a folder of train, dev and test files. "
            "PATH=PER,LOC says that it labels only those types.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="RUN", help="The folder for the run.")
    ],
    config: Annotated[
        str,
        typer.Option(metavar="NAME_OR_FILE", help="Such as conll, wnut, lite or a Jsonnet file."),
    ] = "conll",
    start: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="A model to go on from, such as en. Its types stay."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A config's setting, such as epochs=3."),
    ] = None,
    recover: Annotated[
        bool, typer.Option("--recover", help="Go on with the stopped run in RUN.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier run in RUN.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Train a tagger on labelled text, and leave it as RUN/model.tar.gz."""
    from astral_allennlp.training.launch import train_archive

    settings = {name: value for name, value in asdict(options).items() if value is not None}
    settings.update(map(_parse_assignment, assignments or ()))
    # SIGTERM then stops a run as Ctrl-C does, with an archive of its best epoch so far.
    handler = signal.signal(signal.SIGTERM, _interrupt)
    try:
        train_archive(data, output, config, start, settings, recover=recover, force=force)
    except KeyboardInterrupt as stop:
        typer.echo("Stopped. To go on, give the same command with --recover.", err=True)
        raise typer.Exit(128 + (stop.args[0] if stop.args else signal.SIGINT)) from None
    finally:
        signal.signal(signal.SIGTERM, handler)


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    from astral_allennlp.training.recipe import parse_value

    name, equals, value = assignment.partition("=")
    if not equals:
        raise AstralError(f"--set takes KEY=VALUE, such as epochs=3, not {assignment}")
    return name.strip(), parse_value(value.strip())


def _interrupt(number: int, _frame: object) -> None:
    raise KeyboardInterrupt(number)
