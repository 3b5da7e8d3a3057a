"""Keeps worker processes from outliving the process that started them."""

import os
import threading
from multiprocessing.connection import Connection, wait


def exit_when_closed(lifeline: Connection | int) -> None:
    """Ends this process as soon as the other end of a pipe closes, as it does if its owner dies."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
