"""Lets several commands share a group of flags, which typer would have each of them spell out."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

Command = Callable[..., Any]


def flag_group(
    name: str, build: Callable[..., object], panel: str = "", **string_flags: str
) -> Callable[[Command], Command]:
    """A decorator that replaces a command's parameter `name` by a group of flags.

    The command receives what `build` returns for the flags' values. The flags are the parameters of
    `build`, or else `string_flags`: optional strings, given with their help and listed in `panel`.
    """
    flags = [
        inspect.Parameter(
            flag,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, typer.Option(help=text, rich_help_panel=panel)],
        )
        for flag, text in string_flags.items()
    ] or list(inspect.signature(build).parameters.values())

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]

        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            built = build(**{flag.name: arguments.pop(flag.name) for flag in flags})
            return command(**arguments, **{name: built})

        wrapper.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {each.name: each.annotation for each in own + flags}
        return wrapper

    return decorate
