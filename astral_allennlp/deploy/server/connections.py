"""Closes the connections of clients that have stalled, which uvicorn would keep for ever.

Its own timer runs only between requests, and the first byte of the next one stops it.
"""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol


class TimedConnection(H11Protocol):
    """Gives a client `seconds` to send each request's headers, and to read more of its answer."""

    def __init__(self, seconds: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._seconds = seconds
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_timer()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._restart_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_timer()

    def _restart_timer(self) -> None:
        self._stop_timer()
        unsent = self.transport.get_write_buffer_size()
        self._timer = self.loop.call_later(self._seconds, self._close_if_stalled, unsent)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _close_if_stalled(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != unsent_before:
            self._restart_timer()
        elif unsent or self.cycle is None or self.cycle.response_complete:
            # `close` would wait until the client had read what is unsent.
            self.transport.abort()
