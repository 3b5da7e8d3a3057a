"""JSON Lines as a stream, in which one bad line spoils no other."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from typing import IO, Any

from astral_allennlp.errors import AstralError
from astral_allennlp.files import GZIP_MAGIC

#: In characters.
MAX_LINE_LENGTH = 50_000_000
# Python writes these two words for floats, though JSON has neither. 1e999 reads back as infinite.
_IN_JSON = {"Infinity": "1e999", "NaN": "null"}
_STRING_OR_NOT_FINITE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|Infinity|NaN')


def open_bytes(path: str, mode: str) -> IO[bytes]:
    """Opens a file, through gzip if its name ends in `.gz`. `-` is standard input."""
    if path == "-" and mode == "rb":
        return standard_input()
    opener: Any = gzip.open if path.lower().endswith(".gz") else open
    return opener(path, mode)


def standard_input() -> Any:
    """Always the same stream, so that what one caller has peeked at is there for the next."""
    return _unpacked(sys.stdin.buffer)


@lru_cache(maxsize=1)
def _unpacked(stream: Any) -> Any:
    buffered = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
    return gzip.open(buffered) if buffered.peek(2).startswith(GZIP_MAGIC) else buffered


@contextmanager
def open_lines(path: str, encoding: str | None = None) -> Iterator[Iterator[tuple[int, str]]]:
    """The lines that are not blank, each with its number."""
    with open_bytes(str(path), "rb") as stream:
        # Bytes that do not decode are let through, for `check_line` to refuse in their own line.
        yield _numbered(path, io.TextIOWrapper(stream, encoding or "utf-8-sig", "surrogateescape"))


def _numbered(path: str, text: IO[str]) -> Iterator[tuple[int, str]]:
    for number in count(1):
        try:
            line = rest = text.readline(MAX_LINE_LENGTH + 1)
            while len(rest) > MAX_LINE_LENGTH and not rest.endswith("\n"):
                rest = text.readline(MAX_LINE_LENGTH + 1)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise AstralError(f"{path}:{number}: the compressed data is damaged") from error
        if not line:
            return
        if not line.isspace():
            yield number, line


def check_line(line: str) -> None:
    if len(line.removesuffix("\n")) > MAX_LINE_LENGTH:
        raise AstralError(f"the line is over the limit of {MAX_LINE_LENGTH:,} characters")
    try:
        line.encode()
    except UnicodeEncodeError as error:
        raise AstralError("the line is not UTF-8 text; save the file as UTF-8") from error


def parse_line(line: str) -> Any:
    check_line(line)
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
