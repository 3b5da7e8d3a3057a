"""A lock that a forked process can still take."""

import os
import threading

_locks: list[threading.RLock] = []
_forking = threading.RLock()
_held_for_fork: list[threading.RLock] = []


def fork_safe_lock() -> threading.RLock:
    """A re-entrant lock that `fork` waits for.

    A child process has only the thread that forked. A lock that another thread held at that moment
    would stay locked for ever, over a model left in the middle of a batch.
    """
    lock = threading.RLock()
    _locks.append(lock)
    return lock


def _acquire_all() -> None:
    _forking.acquire()
    for lock in _locks:  # the loop also reaches any lock that is made while it waits
        lock.acquire()
        _held_for_fork.append(lock)


def _release_all() -> None:
    while _held_for_fork:
        _held_for_fork.pop().release()
    _forking.release()


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(
        before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all
    )
