"""Streams the rows of a CSV, TSV or Parquet file that has a header."""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from gzip import BadGzipFile
from itertools import chain, islice
from pathlib import Path
from typing import Any

from more_itertools import peekable

from astral_allennlp.errors import AstralError, did_you_mean, quote
from astral_allennlp.files import has_gzip_suffix
from astral_allennlp.sources.json_lines import MAX_LINE_LENGTH, open_bytes

ENCODING_ADVICE = ", or add --encoding"
_SEPARATORS = ",\t;|"
#: A spreadsheet may have a title and a few notes above its header.
_DEEPEST_HEADER = 30
_ROWS_AT_ONCE = 1000
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class TableRow:
    #: The line on which the row begins. For Parquet, the row's number from 1.
    line: int
    cells: dict[str, Any]
    #: Why the row cannot be used, if it cannot. The rows after it still can.
    error: str | None = None


class MissingColumn(AstralError):
    pass


def plain_suffix(path: Path) -> str:
    """`.csv`, for `A.CSV.gz` too."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find_column(wanted: str, names: Iterable[str]) -> str | None:
    """The column of that name, or else of that name in another letter case."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return wanted if wanted in alike else next(iter(alike), None)


def csv_rows(
    path: Path, required: Sequence[str], encoding: str | None = None
) -> Iterator[TableRow]:
    """The header is a line near the top that names the `required` columns. See `_find_header`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    with open_bytes(str(path), "rb") as stream:
        # Bytes that do not decode are let through, so that they spoil only their own row.
        text = io.TextIOWrapper(stream, encoding or "utf-8", "surrogateescape", newline="")
        try:
            top = [line.lstrip("\ufeff") for line in islice(text, 1)]
            top += islice(text, _DEEPEST_HEADER)
            above, separator = _find_header(path, top, required)
            yield from _read_rows(chain(top[above:], text), separator, above)
        except (EOFError, zlib.error, BadGzipFile, UnicodeError, csv.Error) as error:
            raise AstralError(f"{path}: it cannot be read to its end: {error}") from error


def _find_header(path: Path, top: Sequence[str], required: Sequence[str]) -> tuple[int, str]:
    """How many lines lie above the header, and the separator."""
    headers = []
    for number, line in enumerate(top):
        for separator, names in _ways_to_split(path, line):
            if not all(find_column(name, names) for name in required):
                continue
            # A title fills fewer cells than the header. Under a full row, this is just a row too.
            above = [sum(map(bool, _split(each, separator))) for each in top[:number]]
            if max(above, default=0) < len(names) or (max(above) == 1 and above[-1] == 0):
                headers.append((sum(map(bool, names)), number, separator))
    if headers:  # a title may hold the column's name too
        return max(headers, key=lambda header: header[0])[1:]
    if top and top[0].startswith("PAR1"):
        raise AstralError(f"{path}: this is Parquet, which is read only from a file so named")
    if any("\0" in line for line in top):
        raise AstralError(f"{path}: it is not UTF-8 text; save it so, or add --encoding utf-16")
    names = max((_ways_to_split(path, line)[0][1] for line in top[:3]), key=len, default=[])
    raise _missing(path, next(name for name in required if not find_column(name, names)), names)


def _ways_to_split(path: Path, line: str) -> list[tuple[str, list[str]]]:
    """Each separator with the cells that it gives, the one that gives most cells first."""
    separators = "\t" * (plain_suffix(path) == ".tsv") + _SEPARATORS
    ways = [(each, _split(line, each)) for each in separators]
    return sorted(ways, key=lambda way: -len(way[1]))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator), [])


def _read_rows(lines: Iterable[str], separator: str, above: int) -> Iterator[TableRow]:
    numbered = peekable(enumerate(lines, above + 1))
    names = _distinct(_split(next(numbered)[1], separator))
    blank_lines: list[int] = []
    while numbered:
        line, text = numbered.peek()
        cells = _take_row(numbered, separator, len(names))
        if cells is None:
            yield TableRow(line, {}, "a quotation mark opens a cell, and is never closed")
        elif not cells:
            blank_lines.append(line)
        elif len(names) > 1:
            yield _checked_row(line, names, cells)
        else:
            # With one column, a blank line between rows is an empty cell, and a comma is text.
            yield from (TableRow(blank, {names[0]: ""}) for blank in blank_lines)
            blank_lines.clear()
            yield _checked_row(line, names, [text.rstrip("\r\n")] if cells[1:] else cells)


def _take_row(
    numbered: "peekable[tuple[int, str]]", separator: str, width: int
) -> list[str] | None:
    """The next row's cells, which may span lines. None for a line whose quotation is left open.

    Many files quote nothing, so a quotation mark in them is only text, and must join no rows.
    """
    taken: list[tuple[int, str]] = []

    def lines() -> Iterator[str]:
        for each in numbered:
            taken.append(each)
            yield each[1]

    with suppress(csv.Error):
        cells = next(csv.reader(lines(), delimiter=separator, strict=True))
        are_whole_rows = width > 1 and all(text.count("\t") == width - 1 for _, text in taken)
        if len(taken) == 1 or not are_whole_rows:
            return cells
    numbered.prepend(*taken[1:])
    plain = taken[0][1].rstrip("\r\n").split(separator)
    return plain if len(taken) == 1 or (separator == "\t" and len(plain) == width) else None


def _checked_row(line: int, names: Sequence[str], cells: list[str]) -> TableRow:
    if any(map(_UNDECODED.search, cells)):
        return TableRow(line, {}, f"the row is not UTF-8 text; save the file so{ENCODING_ADVICE}")
    if any(cells[len(names) :]):
        cause = f"the row has {len(cells)} cells and the header has {len(names)}"
        return TableRow(line, {}, f"{cause}; a cell that holds the separator goes in double quotes")
    return TableRow(line, dict(zip(names, cells + [""] * len(names), strict=False)))


def _distinct(names: Sequence[str]) -> list[str]:
    """A second column called `note` becomes `note.1`, as in pandas, so that neither is lost."""
    distinct: dict[str, None] = {}
    for name in names:
        numbered = chain([name], (f"{name}.{number}" for number in range(1, len(names) + 1)))
        distinct[next(each for each in numbered if each not in distinct)] = None
    return list(distinct)


def open_parquet(path: Path) -> Any:
    """A `pyarrow.parquet.ParquetFile` that reads a page at a time, however large its row groups."""
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    if not path.is_file():
        raise AstralError(f"{path}: Parquet can be read only from a file, and not from a pipe")
    source = open_bytes(str(path), "rb") if has_gzip_suffix(path) else path
    try:
        return ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
    except (ArrowException, EOFError, zlib.error, BadGzipFile) as error:
        raise AstralError(f"{path}: it is not a whole Parquet file: {error}") from error


def parquet_rows(path: Path, required: Sequence[str]) -> Iterator[TableRow]:
    from pyarrow import ArrowException

    with open_parquet(path) as file:
        for name in required:
            if not find_column(name, file.schema_arrow.names):
                raise _missing(path, name, file.schema_arrow.names)
        batches = file.iter_batches(_ROWS_AT_ONCE, use_threads=False)
        try:
            rows = chain.from_iterable(batch.to_pylist() for batch in batches)
            yield from (TableRow(number, cells) for number, cells in enumerate(rows, 1))
        except (ArrowException, OSError, ValueError) as error:
            raise AstralError(f"{path}: it cannot be read to its end: {error}") from error


def _missing(path: Path, wanted: str, names: Sequence[str]) -> MissingColumn:
    found = ", ".join(map(quote, names[:20])) or "none"
    return MissingColumn(
        f"{path}: there is no column {quote(wanted)}.{did_you_mean(wanted, names)} "
        f"Its columns are {found}."
    )
