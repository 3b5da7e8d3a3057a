"""The one logger and the one progress bar. A command's results are printed; all else comes here."""

import logging
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

#: In seconds: how long work goes on before a bar appears, and with no terminal, between lines.
_BAR_DELAY, _LINE_INTERVAL = 1, 15


class MessageFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "warning: " * (record.levelno == logging.WARNING) + super().format(record)


class _StandardError(logging.Handler):
    """Stands aside in a program that has set up logging, whose own handlers get the messages."""

    def emit(self, record: logging.LogRecord) -> None:
        if not logging.getLogger().handlers:
            print(MessageFormatter().format(record), file=sys.stderr, flush=True)


log = logging.getLogger("astral_allennlp")
log.setLevel(logging.INFO)
log.addHandler(_StandardError())
#: For a warning that every text of a stream could bring.
warn_once = cache(log.warning)


class _LogLines:
    """Takes a terminal's place for tqdm, and logs each drawing of the bar as a line."""

    def write(self, drawing: str) -> None:
        if line := drawing.strip():
            log.info(line)

    def flush(self) -> None:
        pass


def progress(
    activity: str,
    unit: str,
    items: Iterable[Any] | None = None,
    *,
    total: float | None = None,
    done: float = 0,
    hidden: bool = False,
) -> Any:
    """A tqdm bar over `items`, or to `update` by hand. Short work shows nothing."""
    from tqdm import tqdm

    bar = {"desc": activity, "unit": f" {unit}", "total": total, "initial": done, "disable": hidden}
    # Large counts read better as 1.2M.
    bar |= {"leave": False, "unit_scale": unit in ("words", "characters", "bytes")}
    if sys.stderr.isatty():
        return tqdm(items, **bar, delay=_BAR_DELAY)
    timing = {"delay": _LINE_INTERVAL, "mininterval": _LINE_INTERVAL, "maxinterval": 60}
    return tqdm(items, **bar, **timing, file=_LogLines(), ncols=0, position=0)
