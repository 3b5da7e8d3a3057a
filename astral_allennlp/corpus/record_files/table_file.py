"""The records of a CSV or TSV file in which a row is a whole sentence or text."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.parsing.tagged import is_clear_tag, is_one_tag, may_be_outside
from astral_allennlp.corpus.record_files import cells
from astral_allennlp.corpus.record_files.record import FileRecord
from astral_allennlp.corpus.record_files.span_lists import are_spans
from astral_allennlp.errors import quote
from astral_allennlp.sources.json_lines import MAX_LINE_LENGTH
from astral_allennlp.sources.spreadsheet import find_escaped

_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 100
_MAX_SAMPLE_COLUMNS = 50
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class _Layout(NamedTuple):
    #: How many of the first rows clearly hold labels, when split in this way.
    labelled_rows: int
    separator: str
    header: _Row | None


def matches(source: Source) -> bool:
    return _find_layout(source) is not None


def read_records(source: Source) -> list[FileRecord]:
    """A record for each row. The columns of a table with no header are named 1, 2, 3…"""
    layout = _find_layout(source)
    if layout is None:
        raise source.error(
            None, "this is not JSON, Parquet, or a table whose rows hold a text and its labels"
        )
    rows = _split(source, layout.separator)
    names = [str(number) for number, _ in enumerate(rows[0].cells, 1)]
    if header := layout.header:
        for row in rows[: rows.index(header)]:
            source.warn(row.line, "lines above the header were skipped", quote(row.cells[0]))
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        names = [name.strip() for name in header.cells]
    _name_numbered_columns(source, names)
    for row in rows:
        if any(cell.strip() for cell in row.cells[len(names) :]):
            raise source.error(
                row.line,
                f"the row has {len(row.cells)} cells, and the first has {len(names)}; "
                "a cell that holds the separator goes in double quotes",
            )
    escaped = find_escaped(cell for row in rows for cell in row.cells)
    records = [FileRecord(row.line, {}) for row in rows]
    for column, name in enumerate(names):
        column_cells = [(row.line, "".join(row.cells[column : column + 1])) for row in rows]
        for record, value in zip(records, _values(source, column_cells, escaped), strict=True):
            if name:  # pandas writes its index under no name
                record.values.setdefault(name, value)
    return records


def _values(source: Source, column: list[tuple[int, str]], escaped: set[str]) -> Iterator[Any]:
    """One column's cells: None if empty, and lists if that is what the column holds."""
    lists = [cells.parse_list(cell) for _, cell in column]
    filled = sum(bool(cell.strip()) for _, cell in column)
    holds_lists = 2 * sum(each is not None for each in lists) >= filled
    for (line, cell), parsed in zip(column, lists, strict=True):
        if not cell.strip():
            yield None
        elif not holds_lists:
            yield cell[1:] if cell in escaped else cell
        elif parsed is None:
            raise source.error(line, f"{quote(cell)} is not a whole list; it may be cut short")
        else:
            yield parsed


def _name_numbered_columns(source: Source, names: list[str]) -> None:
    """Records are looked up by key, so a column that an option gives by number gets its name."""
    by_number = {str(i + 1): name for i, name in enumerate(names)}
    by_number |= {str(i - len(names)): name for i, name in enumerate(names)}
    word, tag = (
        by_number.get(str(column), column)
        for column in (source.options.word_column, source.options.tag_column)
    )
    source.options = replace(source.options, word_column=word, tag_column=tag)


def _split(source: Source, separator: str, limit: int | None = None) -> list[_Row]:
    """The rows that are not blank."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))

    def read(**dialect: Any) -> Iterator[_Row]:
        lines = (found[0] for found in _LINE.finditer(source.exact_text))
        reader, line = csv.reader(lines, delimiter=separator, **dialect), 1
        for row in reader:
            if "".join(row).strip() and not (line == 1 and row[0].startswith("sep=")):
                yield _Row(line, row)
            line = reader.line_num + 1

    if separator != "\t":
        return list(islice(read(skipinitialspace=True), limit))
    # Most TSV files quote nothing, so a quotation mark that opens a cell may be its first word.
    text = source.exact_text
    if not (text.startswith('" ') or '\n" ' in text or '\t" ' in text) or '""' in text:
        with suppress(csv.Error):
            return list(islice(read(strict=True), limit))
    return list(islice(read(quoting=csv.QUOTE_NONE), limit))


def _find_layout(source: Source) -> _Layout | None:
    present = [each for each in _SEPARATORS if any(each in line for line in source.first_lines)]
    layouts = filter(None, (_layout_with(source, separator) for separator in present))
    return max(layouts, key=lambda layout: layout.labelled_rows, default=None)


def _layout_with(source: Source, separator: str) -> _Layout | None:
    rows = _split(source, separator, _SAMPLE_ROWS)
    for row in rows:
        # Label Studio's export may begin with any number of tasks that have no spans.
        if {"annotation_id", "annotator"} <= {cell.strip() for cell in row.cells}:
            return _Layout(len(rows), separator, row)
    labelled = [
        (number, column)
        for number, row in enumerate(rows)
        if (column := _label_column(source, row.cells[:_MAX_SAMPLE_COLUMNS])) is not None
    ]
    if not labelled:
        return None
    first, column = labelled[0]
    holds_spans = are_spans(cells.parse_list(rows[first].cells[column]))
    # One odd row in a file with a word on each line is a mistake in that file.
    word_rows = sum(any(map(is_one_tag, row.cells)) for row in rows)
    if not holds_spans and (4 * len(labelled) < len(rows) - first or word_rows > len(labelled)):
        return None
    above = [row for row in rows[:first] if _is_name(source, row.cells[column : column + 1])]
    # A title fills fewer cells than the header, and a one-word sentence comes after it.
    header = max(above, key=lambda row: sum(map(bool, row.cells)), default=None)
    return _Layout(len(labelled), separator, header)


def _label_column(source: Source, row: list[str]) -> int | None:
    """The column that holds a list of spans, or the tags of a sentence in another column."""
    if len(row) < 2 or any(map(is_one_tag, row[1:])):
        return None
    for column, cell in enumerate(row):
        others = {i: other for i, other in enumerate(row) if i != column}
        if are_spans(cells.parse_list(cell)) or cells.find_words(source, cell, others) is not None:
            return column
    return None


def _is_name(source: Source, cell: list[str]) -> bool:
    name = "".join(cell).strip()
    return (
        name[:1].isalpha()
        and not is_clear_tag(name.split()[0])
        and not may_be_outside(source, name)
    )
