"""Short names by which to tell several files apart."""

from collections.abc import Sequence
from pathlib import Path


def short_names(paths: Sequence[Path]) -> list[str]:
    """The paths' stems if those all differ, or else their folders, file names or whole paths."""
    for names in (
        [path.stem for path in paths],
        [path.absolute().parent.name for path in paths],
        [path.name for path in paths],
        [str(path) for path in paths],
    ):
        if all(names) and len(set(names)) == len(paths):
            return names
    return [f"{path} ({number})" for number, path in enumerate(paths, 1)]
