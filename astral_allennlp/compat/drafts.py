"""Writing a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def drafting(path: str | Path) -> Iterator[Path]:
    """A file to write beside `path`, which takes its place if nothing goes wrong."""
    draft = Path(path).with_name(f".{Path(path).name}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
