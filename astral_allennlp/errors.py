"""The one kind of error that is shown to users as a message, with no traceback."""

import importlib
from collections.abc import Iterable
from difflib import get_close_matches
from types import ModuleType


class AstralError(Exception):
    """A mistake that the user can put right. The message names the cause."""


def quote(value: object) -> str:
    """A user's value for a message: on one line, escaped, and short."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """A sentence to append to an error, naming the nearest of `known`. Empty if none is near.

    >>> did_you_mean("treshold", ["threshold", "types"])
    ' Did you mean threshold?'
    """
    spellings = {each.lower(): each for each in known}
    nearest = get_close_matches(str(name).lower(), spellings, n=1, cutoff=0.7)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""


def check_version(what: str, stored: int, newest: int) -> None:
    """Refuses something that a later release stored, in a format past the `newest` that we read."""
    if stored > newest:
        raise AstralError(
            f"{what}: this is format {stored}, from a newer astral_allennlp. "
            f"This one reads up to format {newest}. Upgrade it."
        )


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports an optional library, or says which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise AstralError(
            f"{error.name} is not installed. It comes with the `{extra}` extra: "
            f'run `pip install ".[{extra}]"` in a clone of this project.'
        ) from error
