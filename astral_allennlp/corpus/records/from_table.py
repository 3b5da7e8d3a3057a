"""The records of a CSV or TSV file in which a row is a whole sentence or text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.parsing.tagged import is_clear_tag, is_one_tag, may_be_outside
from astral_allennlp.corpus.records import cells
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import are_spans
from astral_allennlp.errors import quote
from astral_allennlp.sources.rows import SEPARATORS, Row, split_rows
from astral_allennlp.sources.spreadsheet import find_escaped
from astral_allennlp.sources.tables import distinct_names, name_cells

_SAMPLE_ROWS = 100
_MAX_SAMPLE_COLUMNS = 50
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class _Layout(NamedTuple):
    #: How many of the first rows clearly hold labels, when split in this way.
    labelled_rows: int
    separator: str
    header: Row | None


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
            source.warn(row.line, "lines above the header were skipped", quote(row.text))
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        names = distinct_names([name.strip() for name in header.cells])
    _name_numbered_columns(source, names)
    table = [name_cells(row, names) for row in rows]
    if faulty := next((row for row in table if row.error), None):
        raise source.error(faulty.line, str(faulty.error))
    escaped = find_escaped(cell for row in rows for cell in row.cells)
    records = [FileRecord(row.line, {}) for row in table]
    # pandas writes its index under no name, and a spreadsheet adds empty columns.
    for name in (name for name in names if not re.fullmatch(r"(\.[0-9]+)?", name)):
        column = [(row.line, row.cells[name]) for row in table]
        for record, value in zip(records, _values(source, column, escaped), strict=True):
            record.values[name] = value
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


def _split(source: Source, separator: str, limit: int | None = None) -> list[Row]:
    """The rows that are not blank."""
    text = source.exact_text
    # In tokenised text, a quotation mark and a space at the start of a cell are its first word.
    opens_a_cell = text.startswith('" ') or '\n" ' in text or '\t" ' in text
    has_quote_words = separator == "\t" and opens_a_cell and '""' not in text
    lines = enumerate((found[0] for found in _LINE.finditer(text)), 1)
    rows = split_rows(lines, separator, quoted=not has_quote_words, skip_spaces=separator != "\t")
    return list(islice((row for row in rows if row.error or "".join(row.cells).strip()), limit))


def _find_layout(source: Source) -> _Layout | None:
    present = [each for each in SEPARATORS if any(each in line for line in source.first_lines)]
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
