"""JSON Lines as a stream, in which one bad line spoils no other. Always UTF-8."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import IO, Any

from astral_allennlp.errors import AstralError

#: In characters.
LONGEST_LINE = 50_000_000
# Python writes these two words for floats, though JSON has neither. 1e999 reads back as infinite.
_IN_JSON = {"Infinity": "1e999", "NaN": "null"}
_STRING_OR_NOT_FINITE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|Infinity|NaN')


def open_bytes(file: str | int, mode: str) -> IO[bytes]:
    opener: Any = gzip.open if str(file).endswith(".gz") else open
    return opener(file, mode)


@contextmanager
def open_lines(path: str) -> Iterator[Iterator[tuple[int, str]]]:
    """The numbered lines that are not blank, of a file, a `.gz` file, or `-` for standard input."""
    with open_bytes(sys.stdin.fileno() if path == "-" else path, "rb") as stream:
        # Bytes that are not UTF-8 are let through, for `parse_line` to refuse in their own line.
        yield _numbered(path, io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape"))


def _numbered(path: str, text: IO[str]) -> Iterator[tuple[int, str]]:
    for number in count(1):
        try:
            line = rest = text.readline(LONGEST_LINE + 1)
            while len(rest) > LONGEST_LINE and not rest.endswith("\n"):
                rest = text.readline(LONGEST_LINE + 1)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise AstralError(f"{path}:{number}: the compressed data is damaged") from error
        if not line:
            return
        if not line.isspace():
            yield number, line


def parse_line(line: str) -> Any:
    if len(line.removesuffix("\n")) > LONGEST_LINE:
        raise AstralError(f"the line is over the limit of {LONGEST_LINE:,} characters")
    try:
        line.encode()
    except UnicodeEncodeError as error:
        raise AstralError("the line is not UTF-8 text; save the file as UTF-8") from error
    try:
        return json.loads(line.removeprefix("\ufeff"))  # joined files keep each one's mark
    except json.JSONDecodeError as error:
        raise AstralError(
            f"the line is not one whole JSON record: {error.msg} (column {error.pos + 1})"
        ) from error
    except (RecursionError, ValueError) as error:
        raise AstralError("the JSON is nested too deeply, or a number is too long") from error


def dump_line(record: object) -> str:
    """One line of valid JSON. A value that JSON has no type for, such as a date, becomes text."""
    line = json.dumps(record, ensure_ascii=False, default=str)
    if "Infinity" in line or "NaN" in line:
        line = _STRING_OR_NOT_FINITE.sub(lambda found: _IN_JSON.get(found[0], found[0]), line)
    # UTF-8 cannot hold a lone surrogate, and Python's escape for one is also JSON's.
    return f"{line.encode(errors='backslashreplace').decode()}\n"
