"""Streams a CSV or TSV file as records, after finding its separator and its header."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from more_itertools import spy, take

from astral_allennlp.errors import did_you_mean, quote
from astral_allennlp.sources.rows import SAMPLE_LINES, SEPARATORS, Row, filled_width, split_rows
from astral_allennlp.sources.text_files import FileError, plain_suffix
from astral_allennlp.text.accents import composed

#: A spreadsheet may have a title and a few notes above its header.
_DEEPEST_HEADER = 30

#: A file's first rows, as each separator cuts them. The likeliest separator is first.
_Samples = dict[str, list[Row]]


@dataclass(frozen=True)
class TableRow:
    #: The line on which the row begins. For Parquet, the row's number from 1.
    line: int
    cells: dict[str, Any]
    #: Why the row cannot be used, if it cannot. The rows after it still can.
    error: str | None = None


@dataclass(frozen=True)
class _Header:
    separator: str
    #: Where it begins, or 0 for a table that has none.
    line: int
    names: list[str]

    @property
    def is_spaced(self) -> bool:
        """A header that is typed as `id, text` shows that such spaces are no part of the cells."""
        return len(self.names) > 1 and all(name[:1] == " " for name in self.names[1:])

    @property
    def columns(self) -> list[str]:
        return distinct_names([name.lstrip(" ") if self.is_spaced else name for name in self.names])


class MissingColumn(FileError):
    pass


def read_table(
    path: Path, lines: Iterable[tuple[int, str]], required: Sequence[str]
) -> Iterator[TableRow]:
    """The rows under the header, which is the first row that names the `required` columns.

    If those are numbers, the table has no header, and its columns are named 1, 2, 3…
    """
    top, lines = spy(lines, SAMPLE_LINES)
    header = read_header(path, top, required)
    names = header.columns
    every_row = split_rows(lines, header.separator, skip_spaces=header.is_spaced)
    rows = (row for row in every_row if row.line > header.line)
    if len(names) == 1:
        yield from (name_cells(row, names) for row in _one_column(rows))
    else:
        yield from (name_cells(row, names) for row in rows if row.text.strip(" ") or row.error)


def read_header(path: Path, lines: Iterable[tuple[int, str]], required: Sequence[str]) -> _Header:
    top = take(SAMPLE_LINES, lines)
    separators = "\t" * (plain_suffix(path) == ".tsv") + "," * (plain_suffix(path) == ".csv")
    samples = {each: list(split_rows(top, each)) for each in separators + SEPARATORS}
    return _header(path, samples, required)


def read_grid(
    path: Path, grid: Sequence[Sequence[str]], required: Sequence[str]
) -> Iterator[TableRow]:
    """Like `read_table`, for a sheet's rows of cells. It skips the rows that have none."""
    width = max(map(len, grid), default=0)
    rows = (
        Row(number, "", [*cells, *[""] * (width - len(cells))] if cells else [])
        for number, cells in enumerate(grid, 1)
    )
    top, every_row = spy(rows, SAMPLE_LINES)
    header = _header(path, {"\t": top}, required)
    names = distinct_names(header.names)
    yield from (name_cells(row, names) for row in every_row if row.line > header.line and row.cells)


def name_cells(row: Row, names: Sequence[str]) -> TableRow:
    """A row that ends early is filled out with empty cells."""
    if row.error:
        return TableRow(row.line, {}, row.error)
    if any(cell.strip() for cell in row.cells[len(names) :]):
        cause = f"the row has {len(row.cells)} cells, and the table has {len(names)} columns"
        advice = "a cell that holds the separator goes in double quotes"
        return TableRow(row.line, {}, f"{cause}; {advice}")
    return TableRow(row.line, dict(zip(names, row.cells + [""] * len(names), strict=False)))


def distinct_names(names: Sequence[str]) -> list[str]:
    """A second column called `note` becomes `note.1`, as in pandas, so that neither is lost."""
    taken = set(names)
    distinct: dict[str, None] = {}
    for name in names:
        renamed = (new for number in count(1) if (new := f"{name}.{number}") not in taken)
        unique = next(renamed) if name in distinct else name
        distinct[unique] = None
        taken.add(unique)
    return list(distinct)


def find_column(wanted: str, names: Iterable[str]) -> str | None:
    """The column of that name, or else of that name in another letter case."""
    folded = fold_name(wanted)
    alike = [name for name in names if fold_name(name) == folded]
    return wanted if wanted in alike else next(iter(alike), None)


def fold_name(name: str) -> str:
    return composed(name.strip().casefold())


def check_columns(path: Path, required: Sequence[str], names: Sequence[str]) -> None:
    for name in required:
        if not find_column(name, names):
            found = ", ".join(map(quote, names[:20])) or "none"
            cause = f"there is no column {quote(name)}.{did_you_mean(name, names)}"
            raise MissingColumn(path, None, f"{cause} Its columns are {found}.")


def _header(path: Path, samples: _Samples, required: Sequence[str]) -> _Header:
    header = _numbered_columns(samples, required) or _find_header(samples, required)
    if header is None:
        first_rows = (row.cells for rows in samples.values() for row in rows[:3])
        names = max(first_rows, key=len, default=[])
        check_columns(path, required, names)
        raise MissingColumn(path, None, f"its first row does not name {quote(required[0])}.")
    return header


def _numbered_columns(samples: _Samples, required: Sequence[str]) -> _Header | None:
    """With no header to go by, the separator is the one that gives most rows the same width."""
    if not all(name.isdecimal() for name in required):
        return None
    separator, width, best_share = ",", 1, 0.5
    for each, rows in samples.items():
        widths = Counter(len(row.cells) for row in rows if row.cells)
        for usual, times in widths.most_common(1):
            if usual > 1 and times / widths.total() > best_share:
                separator, width, best_share = each, usual, times / widths.total()
    names = [str(number) for number in range(1, width + 1)]
    # A larger number, such as a year, may be a name in a header.
    return _Header(separator, 0, names) if set(required) <= set(names) else None


def _find_header(samples: _Samples, required: Sequence[str]) -> _Header | None:
    headers = [
        _Header(separator, row.line, row.cells)
        for separator, rows in samples.items()
        for number, row in enumerate(rows[: _DEEPEST_HEADER + 1])
        if all(find_column(name, row.cells) for name in required)
        and _are_titles(rows[:number], row.cells)
    ]
    first = min(headers, key=lambda header: (header.line, -len(header.names)), default=None)
    if first is None or filled_width(first.names) > 1:
        return first
    # A title may be the very name of the column. It is then set apart from a header that names
    # every column, or is plainly narrower.
    for header in headers:
        is_clear = len(header.names) > 2 or header.line > first.line + 1
        is_aligned = len(first.names) == 1 or header.separator == first.separator
        if is_clear and is_aligned and header.names[1:] and all(header.names):
            return header if header.names[0] != first.names[0] else first
    return first


def _are_titles(above: Sequence[Row], header: Sequence[str]) -> bool:
    """Whether the rows above a header are titles and notes, and no part of a table.

    They must be narrower than the header: plainly so, unless a blank row sets them apart.
    """
    widest = max((filled_width(row.cells) for row in above), default=0)
    if above and not any(above[-1].cells):
        return widest < max(len(header), 2)
    width = filled_width(header)
    return 2 * widest <= width or all(len(row.cells) < width for row in above)


def _one_column(rows: Iterable[Row]) -> Iterator[Row]:
    """With one column, a blank line between rows is an empty cell, and a bare comma is text."""
    blanks: list[Row] = []
    for row in rows:
        if not row.cells and not row.error:
            blanks.append(row._replace(cells=[""]))
            continue
        yield from blanks
        blanks.clear()
        is_one_quoted_cell = row.text.startswith('"') and not any(row.cells[1:])
        yield row._replace(cells=[row.text]) if row.cells[1:] and not is_one_quoted_cell else row
