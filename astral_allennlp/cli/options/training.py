"""The arguments that the commands which train have in common, and how those commands stop."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from astral_allennlp.cli.stopping import stoppable
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError

Data = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="A labelled file, or a folder of train, dev and test files. "
        "PATH=PER,LOC says that it labels only those types.",
    ),
]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="RUN", help="The folder for the run.")
]
Recover = Annotated[bool, typer.Option("--recover", help="Go on with the stopped run in RUN.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier run in RUN.")]
Config = Annotated[
    str | None,
    typer.Option(
        metavar="NAME_OR_FILE",
        help="Such as conll, wnut, lite or a Jsonnet file. By default the data decides.",
    ),
]
Start = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="A model to go on from, such as en. Its types stay."),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A config's setting, such as epochs=3."),
]


def settings_from(
    options: ReadOptions, assignments: Iterable[str] | None, reviewed: bool
) -> dict[str, Any]:
    """The config's settings that the reading options, `--set` and `--reviewed` give."""
    from astral_allennlp.training.run_config import parse_value

    settings = {name: value for name, value in asdict(options).items() if value is not None}
    if reviewed:
        settings["reviewed"] = True
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise AstralError(f"--set takes KEY=VALUE, such as epochs=3, not {assignment}")
        settings[name.strip()] = parse_value(value.strip())
    return settings


def recoverable() -> AbstractContextManager[None]:
    """A run that is stopped leaves an archive of its best epoch so far."""
    return stoppable("To go on, give the same command with --recover.")
