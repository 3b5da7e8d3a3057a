"""A table stored as folders such as `year=2021/city=Lima/`, as Spark and pandas write it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from glob import escape
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from astral_allennlp.sources.text_files import plain_suffix

_NULL = "__HIVE_DEFAULT_PARTITION__"
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,9}")


def partition_columns(path: Path) -> dict[str, str | int | None]:
    """The columns that a file's folders stand for, typed as `pyarrow.dataset` types them."""
    above = path.parents if _is_part(path) else ()
    folders = list(takewhile(lambda folder: "=" in folder.name, above))[::-1]
    columns: dict[str, str | int | None] = {}
    for depth, folder in enumerate(folders):
        name, _, value = folder.name.partition("=")
        root = folders[0].parent.resolve()
        is_number = _are_numbers(
            root, "*=*/" * depth + f"{escape(name)}=*", root.stat().st_mtime_ns
        )
        typed = int if is_number and _WHOLE_NUMBER.fullmatch(value) else unquote
        columns[unquote(name)] = None if value == _NULL else typed(value)
    return columns


def without_writers_files(folder: Path, files: Sequence[Path]) -> list[Path]:
    """Beside a table's parts, names such as `_SUCCESS` and `_temporary/` hold no rows of it."""
    if not any(map(_is_part, files)):
        return list(files)

    def is_left_out(path: Path) -> bool:
        is_underscored = any(part.startswith("_") for part in path.relative_to(folder).parts)
        return is_underscored and plain_suffix(path) not in (".txt", ".md")

    return [path for path in files if not is_left_out(path)]


def _is_part(path: Path) -> bool:
    return plain_suffix(path) == ".parquet" or re.match(r"part-\d", path.name) is not None


@lru_cache(maxsize=64)
def _are_numbers(root: Path, pattern: str, changed_at: int) -> bool:
    """Whether every folder of a column has a whole number. `changed_at` renews the cache."""
    values = (folder.name.partition("=")[2] for folder in root.glob(pattern))
    return all(_WHOLE_NUMBER.fullmatch(value) or value == _NULL for value in values)
