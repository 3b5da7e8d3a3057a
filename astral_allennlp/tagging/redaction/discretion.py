"""Keeps the data out of the messages of a job that redacts, since those end up in logs."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log
from astral_allennlp.sources.records import TEXT_KEYS
from astral_allennlp.sources.text_files import FileError

#: Where a message begins to show a value.
_VALUE = r"""(?<!\w)b?['"\[{]|(?<=, not )"""
_WITHHELD = "… (the rest may quote the data, and is left out)"


def without_data(message: str, columns: Iterable[str] = (), path: str = "") -> str:
    """A message up to the first value that it shows. It may name the `columns` that were asked for.

    >>> without_data("'note' must hold text, not ['Ana']", ["note"])
    "'note' must hold text, not … (the rest may quote the data, and is left out)"
    """
    if message.endswith(_WITHHELD):
        return message
    names = "|".join(map(re.escape, [*TEXT_KEYS, *columns]))
    stem = Path(path).stem
    own_file = rf"|[^\s]*{re.escape(str(Path(path).parent / stem))}" if len(stem) > 2 else ""
    for found in re.finditer(rf"""(?P<harmless>['"](?:{names})['"])|{_VALUE}{own_file}""", message):
        if not found["harmless"]:
            return message[: found.start()] + _WITHHELD
    return message


@contextmanager
def discreetly(is_redacting: bool, columns: Iterable[str] = ()) -> Iterator[None]:
    """Leaves files' names and values out of the block's errors, and the arguments out of its log.

    So a message that names something of the input passes it to the logger as an argument.
    """

    def without_arguments(message: logging.LogRecord) -> bool:
        message.args = tuple("…" for _ in message.args or ())
        return True

    if not is_redacting:
        yield
        return
    log.addFilter(without_arguments)
    try:
        yield
    except FileError as error:
        place = "An input file" + f", at line {error.line}" * bool(error.line)
        raise AstralError(f"{place}: {without_data(error.cause, columns)}") from None
    finally:
        log.removeFilter(without_arguments)
