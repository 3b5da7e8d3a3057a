"""How many cores there are to work on, and how workers end with the process that started them."""

import os
import sys
import threading
from multiprocessing.connection import Connection, wait


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def exit_when_closed(lifeline: Connection | int) -> None:
    """Ends this process as soon as the other end of a pipe closes, as it does if its owner dies."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
