"""How a long command ends when it is told to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from astral_allennlp.messages import log


@contextmanager
def stoppable(advice: str = "") -> Iterator[None]:
    """SIGTERM then stops the work as Ctrl-C does, so that it can save what it has."""

    def interrupt(number: int, _frame: object) -> None:
        raise KeyboardInterrupt(number)

    handler = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except KeyboardInterrupt as stop:
        log.info(f"Stopped. {advice}".rstrip())
        raise typer.Exit(128 + (stop.args[0] if stop.args else signal.SIGINT)) from None
    finally:
        signal.signal(signal.SIGTERM, handler)
