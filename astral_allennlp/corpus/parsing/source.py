"""One file being read: its text, the errors, warnings and notes about it, and what it held."""

import gzip
import io
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError
from astral_allennlp.files import GZIP_MAGIC, MAX_EXPANSION, max_unpacked_size
from astral_allennlp.sources.text_files import GZIP_ERRORS, NAME_THE_ENCODING, FileError, decode
from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser

#: A file is held in memory whole.
MAX_BYTES = 1 << 30
_HEAD_BYTES = 2048
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 200_000


@dataclass(frozen=True)
class Notice:
    """One kind of repair in one file, with every line that needed it."""

    path: Path
    message: str
    lines: tuple[int, ...]
    #: The first case, quoted from the file.
    example: str = ""
    #: Whether `lines` counts records instead, as in Parquet or in JSON that is all on one line.
    by_record: bool = False

    @property
    def count(self) -> int:
        return len(self.lines)

    def __str__(self) -> str:
        example = f": {self.example}" if self.example else ""
        count = "1 case" if self.count == 1 else f"{self.count:,} cases"
        place = f"{self.path}{', record ' if self.by_record else ':'}{self.lines[0]}"
        return f"{place}: {self.message} ({count}{example})"


@dataclass(frozen=True)
class Contents:
    """What a format's reader returns for one file."""

    documents: list[Document]
    #: The tag scheme, for a format that holds a tag for each word.
    scheme: str | None = None
    word_column: int | str | None = None
    tag_column: int | str | None = None
    #: The tokeniser that split the text, for a format that holds raw text.
    tokeniser: Tokeniser | None = None
    #: The format that was found, if one module reads several.
    format: str | None = None
    #: In a column file with nested entities, all the columns of tags, counted from 1.
    layers: tuple[int, ...] | None = None


class Source:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self.options = options
        #: Whether the file is to be scored against a gold one, and that one's `layers`.
        self.is_prediction = False
        self.gold_layers: tuple[int, ...] | None = None
        #: Choices that lose nothing, but that a user may want to know of.
        self.notes: list[str] = []
        #: Whether errors and warnings give a record's number in place of a line's.
        self.by_record = False
        self._repairs: dict[str, tuple[Notice, list[int]]] = {}

    @cached_property
    def stored(self) -> bytes:
        """The file's bytes, still compressed if it is gzipped."""
        if self.path.stat().st_size > MAX_BYTES:
            raise self.error(None, "the file is over 1 GiB; divide it into a folder of files")
        return self.path.read_bytes()

    @cached_property
    def content(self) -> bytes:
        return self.decompress(self.stored) if self.stored.startswith(GZIP_MAGIC) else self.stored

    @cached_property
    def head(self) -> bytes:
        """The start of `content`, which tells a binary file's kind without unpacking it all."""
        if self.stored.startswith(GZIP_MAGIC):
            return self._decompress_start(self.stored, _HEAD_BYTES)
        return self.stored[:_HEAD_BYTES]

    @cached_property
    def exact_text(self) -> str:
        """The file's text with its own line ends, which character offsets count."""
        advice = f"{NAME_THE_ENCODING} (for `allennlp train`, ASTRAL_ENCODING)"
        lines = decode(io.BytesIO(self.content), self.path, self.options.encoding, advice=advice)
        return "".join(line for _, line in lines)

    @cached_property
    def text(self) -> str:
        """The file's text, with `\\n` ending every line."""
        return self.exact_text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """Each line with its number. `str.splitlines` would also break at U+2028 in a token."""
        return list(enumerate(self.text.split("\n"), 1))

    @cached_property
    def first_lines(self) -> list[str]:
        """The first lines that are not blank, from which a format is recognised."""
        lines = self.text[:_SAMPLE_CHARACTERS].split("\n")
        return list(islice(filter(str.strip, lines), _SAMPLE_LINES))

    def decompress(self, packed: bytes) -> bytes:
        """Undoes gzip or zlib, and refuses data that expands past the limits."""
        limit = min(MAX_BYTES, max_unpacked_size(len(packed)))
        content = self._decompress_start(packed, limit + 1)
        if len(content) > limit:
            raise self.error(None, f"it expands over {MAX_EXPANSION} times, or past 1 GiB")
        return content

    def _decompress_start(self, packed: bytes, size: int) -> bytes:
        try:
            if packed.startswith(GZIP_MAGIC):
                return gzip.GzipFile(fileobj=io.BytesIO(packed)).read(size)
            return zlib.decompressobj().decompress(packed, size)
        except GZIP_ERRORS as error:
            raise self.error(None, f"the compressed data is damaged ({error})") from error

    def error(self, line: int | None, cause: str) -> AstralError:
        if self.by_record and line is not None:
            return AstralError(f"{self.path}, record {line}: {cause}")
        return FileError(self.path, line, cause)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def warn(self, line: int, message: str, example: str = "") -> None:
        """Counts one repair. Those with the same message become one warning."""
        if message not in self._repairs:
            self._repairs[message] = Notice(self.path, message, (), example, self.by_record), []
        self._repairs[message][1].append(line)

    def warn_of_rival(self, line: int, chosen: object, role: str, rival: str) -> None:
        """Says that another column or key could hold the labels just as well."""
        advice = "choose with the `tag_column` option (--tag-column)"
        self.warn(line, f"{chosen} was read as the {role}, but {rival} could be; {advice}")

    @property
    def warnings(self) -> list[Notice]:
        return [replace(notice, lines=tuple(lines)) for notice, lines in self._repairs.values()]
