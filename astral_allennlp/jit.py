"""Compiles a kernel at its first call, so that importing this package does not import numba."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def kernel(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """`numba.njit`, deferred and cached on disk. One kernel cannot call another."""

    @cache
    def compiled() -> Callable[_Arguments, _Result]:
        import numba

        # Sums may be reordered, but the other fastmath flags assume that no value is -inf.
        dispatcher = numba.njit(
            function, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}
        )
        # numba raises this when it can write neither beside the package nor in the home folder.
        # The kernel is then compiled again in each process.
        with suppress(RuntimeError):
            dispatcher.enable_caching()
        return dispatcher

    @wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return compiled()(*args, **kwargs)

    return call
