"""The options that say how to read and write a corpus. Ordinary files need none."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from astral_allennlp.corpus.format_table import READABLE, WRITABLE
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.parsing.offsets import CONVENTIONS
from astral_allennlp.messages import log

Command = Callable[..., Any]

_PANEL = "Reading"

Encoding = Annotated[
    str | None, typer.Option(help="Such as cp1252 or utf-16, if not UTF-8.", rich_help_panel=_PANEL)
]
Format = Annotated[
    str | None,
    typer.Option(
        help=f"One of {', '.join(READABLE)}. By default the content decides.",
        rich_help_panel=_PANEL,
    ),
]
WordColumn = Annotated[
    str | None,
    typer.Option(help="A number from 1, a header's name or a JSON key.", rich_help_panel=_PANEL),
]
TagColumn = Annotated[
    str | None, typer.Option(help="The same, for the tags; -1 is the last.", rich_help_panel=_PANEL)
]
Labels = Annotated[
    str | None,
    typer.Option(help="What tags 0, 1, 2... mean: O,B-PER,I-PER.", rich_help_panel=_PANEL),
]
Language = Annotated[
    str | None,
    typer.Option(help="Whose rules split raw text, such as es.", rich_help_panel=_PANEL),
]
Outside = Annotated[
    str | None,
    typer.Option(help="The tag of words outside any entity, if not O.", rich_help_panel=_PANEL),
]
Offsets = Annotated[
    str | None,
    typer.Option(
        help=f"How spans count: {', '.join(CONVENTIONS)}. By default, whichever fits.",
        rich_help_panel=_PANEL,
    ),
]
To = Annotated[str | None, typer.Option(help=f"One of {', '.join(WRITABLE)}.")]
Scheme = Annotated[str, typer.Option(help="To write: BIO, BIOES, BIOUL, BMES, IOB1 or IO.")]


def read_options(
    *,
    encoding: Encoding = None,
    format: Format = None,
    word_column: WordColumn = None,
    tag_column: TagColumn = None,
    labels: Labels = None,
    language: Language = None,
    outside: Outside = None,
    offsets: Offsets = None,
) -> ReadOptions:
    return ReadOptions(
        encoding=encoding,
        format=format,
        word_column=word_column,
        tag_column=tag_column,
        labels=labels,
        language=language,
        outside=outside,
        offsets=offsets,
    )


def flags(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """Lets commands share a group of flags.

    The command's parameter `name` is hidden from typer, and the parameters of `build` become flags
    in its place. The command then receives what `build` returns for them.
    """

    def decorate(command: Command) -> Command:
        theirs = inspect.signature(build).parameters
        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        parameters = [*own, *theirs.values()]

        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            built = build(**{flag: arguments.pop(flag) for flag in theirs})
            return command(**arguments, **{name: built})

        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


with_read_options = flags("options", read_options)


def warn(warnings: Iterable[object]) -> None:
    for warning in warnings:
        log.warning(warning)
