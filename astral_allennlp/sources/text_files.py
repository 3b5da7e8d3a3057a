"""The one place where a user's file becomes text. A byte that does not decode fails its file."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from astral_allennlp.errors import AstralError
from astral_allennlp.files import GZIP_MAGIC, AnyPath, has_gzip_suffix

STANDARD_INPUT = Path("-")
#: In characters.
MAX_LINE_LENGTH = 50_000_000
#: What reading raises if a gzipped file is damaged or cut short.
GZIP_ERRORS = (EOFError, zlib.error, gzip.BadGzipFile)
#: For a kind of file that has no option for its encoding.
SAVE_AS_UTF8 = "save it as UTF-8"
NAME_THE_ENCODING = (
    "name its encoding with the `encoding` option, such as --encoding cp1252, gb18030 or utf-16"
)


class FileError(AstralError):
    """A fault in a file, with its line if it has one."""

    def __init__(self, path: AnyPath, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = path, line, cause

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class NotText(FileError):
    """The file's bytes are not text in the encoding that it was read with."""


def plain_suffix(path: Path) -> str:
    """`.csv`, for `A.CSV.gz` too."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_bytes(path: AnyPath, mode: str = "rb") -> IO[bytes]:
    """Opens a file, through gzip if its name ends in `.gz`. `-` is standard input."""
    if Path(path) == STANDARD_INPUT and mode == "rb":
        return standard_input()
    opener: Any = gzip.open if has_gzip_suffix(Path(path)) else open
    return opener(path, mode)


def standard_input() -> Any:
    """Always the same stream, so that what one caller has peeked at is there for the next."""
    return _unpacked(sys.stdin.buffer)


@lru_cache(maxsize=1)
def _unpacked(stream: Any) -> Any:
    buffered = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
    return gzip.open(buffered) if buffered.peek(2).startswith(GZIP_MAGIC) else buffered


def decode(
    stream: IO[bytes],
    path: AnyPath,
    encoding: str | None = None,
    *,
    piece_length: int = MAX_LINE_LENGTH,
    advice: str = NAME_THE_ENCODING,
    allow_zeros: bool = False,
) -> Iterator[tuple[int, str]]:
    """Each line, with its number and its own line end. A long line comes in several pieces.

    Zeros are the sign of a binary file or of UTF-16. `allow_zeros` lets them by after the first
    line, so that a stray one does not fail a whole file of records. The stream is closed after.
    """
    number, cause = 1, f"this is not {encoding or 'UTF-8'} text; {advice}"
    try:
        with stream, io.TextIOWrapper(stream, encoding or "utf-8", newline="") as text:
            while piece := text.readline(piece_length):
                if "\0" in piece and (number == 1 or not allow_zeros):
                    raise NotText(path, number, f"it has a zero byte, so {cause}")
                yield number, piece.lstrip("\ufeff") if number == 1 else piece
                number += piece.endswith(("\n", "\r"))
    except LookupError as error:
        raise FileError(path, None, f"there is no text encoding {encoding!r}") from error
    except UnicodeDecodeError as error:
        # Python decodes a block at a time, so the byte may lie some lines ahead.
        ahead = len(error.object[: error.end].splitlines()) - 1
        raise NotText(path, number + ahead, cause) from error
    except UnicodeError as error:
        raise NotText(path, number, cause) from error
    except GZIP_ERRORS as error:
        raise FileError(path, number, f"the compressed data is damaged ({error})") from error


def read_lines(
    path: AnyPath, encoding: str | None = None, advice: str = NAME_THE_ENCODING
) -> Iterator[tuple[int, str]]:
    """A file of records. A line past the limit is cut short there, for `check_length` to refuse."""
    length, previous = MAX_LINE_LENGTH + len("\r\n"), 0
    stream = open_bytes(path)
    pieces = decode(stream, path, encoding, piece_length=length, advice=advice, allow_zeros=True)
    for number, piece in pieces:
        if number > previous:
            yield number, piece
        previous = number


def check_length(line: str) -> None:
    if len(line.rstrip("\r\n")) > MAX_LINE_LENGTH:
        raise AstralError(f"the line is over the limit of {MAX_LINE_LENGTH:,} characters")
