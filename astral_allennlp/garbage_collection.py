import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collection() -> Iterator[None]:
    """Pauses the cycle collector, for work that makes many objects and few cycles.

    With torch and spaCy imported, one full collection takes as long as tagging 3,000 words.
    """
    was_on = gc.isenabled()
    if was_on:  # or another thread that turns it on meanwhile would be undone for good
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def release_freed_memory() -> None:
    """Has glibc give the system back the memory that was freed, which it otherwise keeps."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
