"""Imports spaCy when it is first needed, and lets a command keep torch out of that import."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType

_torch_is_unwanted = ContextVar("torch_is_unwanted", default=False)


@contextmanager
def without_torch() -> Iterator[None]:
    """Within this block or decorated function, importing spaCy does not import torch.

    spaCy's thinc loads torch if it can, which takes seconds. Afterwards torch imports as usual, but
    thinc offers no torch layers, so this is for commands: library code never enters it.
    """
    token = _torch_is_unwanted.set(True)
    try:
        yield
    finally:
        _torch_is_unwanted.reset(token)


def import_spacy() -> ModuleType:
    if not _torch_is_unwanted.get() or "torch" in sys.modules:
        return importlib.import_module("spacy")
    # None in sys.modules is the import system's own way to say that a module is absent.
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        return importlib.import_module("spacy")
    finally:
        del sys.modules["torch"]
