"""One file being read: its text, and what there is to say about it."""

import gzip
import io
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError
from astral_allennlp.files import MAX_EXPANSION, max_unpacked_size

#: A file is held in memory whole.
MOST_BYTES = 1 << 30
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class Notice:
    """One kind of repair in one file, with every line that needed it."""

    path: Path
    message: str
    lines: tuple[int, ...]
    #: The first case.
    example: str = ""
    #: Whether `lines` counts records, in a file whose lines would say nothing.
    by_record: bool = False

    @property
    def count(self) -> int:
        return len(self.lines)

    def __str__(self) -> str:
        example = f": {self.example}" if self.example else ""
        count = "1 case" if self.count == 1 else f"{self.count:,} cases"
        return (
            f"{_place(self.path, self.lines[0], self.by_record)}: {self.message} ({count}{example})"
        )


class Source:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self.options = options
        #: Choices that lose nothing, but that a user may want to know of.
        self.notes: list[str] = []
        #: Set by a reader that gives a record's number in place of its line.
        self.by_record = False
        self._repairs: dict[str, tuple[Notice, list[int]]] = {}

    @cached_property
    def content(self) -> bytes:
        if self.path.stat().st_size > MOST_BYTES:
            raise self.error(None, "the file is over 1 GiB; divide it into a folder of files")
        content = self.path.read_bytes()
        return self.expand(content) if content.startswith(_GZIP) else content

    @cached_property
    def text(self) -> str:
        """The file's text, with `\\n` ending its lines and no byte-order mark."""
        if self.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")):
            raise self.error(
                None,
                "this is a zip, workbook or Parquet file; unpack it, or save it as CSV or JSON",
            )
        encoding = self.options.encoding or "utf-8"
        advice = (
            "name its encoding with the `encoding` option, such as --encoding cp1252 or utf-16 "
            "(in training, ASTRAL_ENCODING)"
        )
        try:
            text = self.content.decode(encoding)
        except LookupError as error:
            raise self.error(None, f"there is no text encoding {encoding!r}") from error
        except UnicodeError as error:
            line = self.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise self.error(line, f"this is not {encoding} text; {advice}") from error
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise self.error(line, f"a zero byte, so this is not {encoding} text; {advice}")
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        return text.lstrip("\ufeff")

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """Each line with its number. `str.splitlines` would also break at U+2028 in a token."""
        return list(enumerate(self.text.split("\n"), 1))

    def expand(self, packed: bytes) -> bytes:
        """Undoes gzip or zlib, within the limits."""
        most = min(MOST_BYTES, max_unpacked_size(len(packed)))
        try:
            if packed.startswith(_GZIP):
                content = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(most + 1)
            else:
                content = zlib.decompressobj().decompress(packed, most + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(None, f"the compressed data is damaged ({error})") from error
        if len(content) > most:
            raise self.error(None, f"it expands over {MAX_EXPANSION} times, or past 1 GiB")
        return content

    def error(self, line: int | None, cause: str) -> AstralError:
        return AstralError(f"{_place(self.path, line, self.by_record)}: {cause}")

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def warn(self, line: int, message: str, example: str = "") -> None:
        """Counts one repair. Those with the same message become one warning."""
        if message not in self._repairs:
            self._repairs[message] = Notice(self.path, message, (), example, self.by_record), []
        self._repairs[message][1].append(line)

    @property
    def warnings(self) -> list[Notice]:
        return [replace(notice, lines=tuple(lines)) for notice, lines in self._repairs.values()]


def _place(path: Path, line: int | None, by_record: bool) -> str:
    if line is None:
        return str(path)
    return f"{path}, record {line}" if by_record else f"{path}:{line}"


def quote(value: object) -> str:
    """A user's value for a message: on one line, escaped, and short."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."
