"""Cuts delimited text into rows of cells, as `csv` does. Every CSV and TSV file is read here."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from more_itertools import peekable, spy

from astral_allennlp.errors import AstralError
from astral_allennlp.sources.text_files import MAX_LINE_LENGTH, check_length

SEPARATORS = "\t,;|"
#: How many of a file's first lines show how it is laid out.
SAMPLE_LINES = 100
_NEVER_CLOSED = "a quotation mark opens a cell, and is never closed"
#: Excel reads the separator from a first line such as `sep=;`.
_SEPARATOR_HINT = re.compile(r"sep=.\W*")


class Row(NamedTuple):
    #: The line on which the row begins.
    line: int
    #: The row as it was typed.
    text: str
    #: Empty for a blank line.
    cells: list[str]
    #: Why the row cannot be used, if it cannot. The rows after it still can.
    error: str | None = None


def split_rows(
    lines: Iterable[tuple[int, str]],
    separator: str,
    *,
    quoted: bool = True,
    skip_spaces: bool = False,
) -> Iterator[Row]:
    """The rows of numbered `lines`, which have their line ends. A quoted cell may span several.

    Quotation marks are only text if `quoted` is false, or if a TSV file's first lines show that
    they are. `skip_spaces` drops the spaces after each separator.

    >>> [row.cells for row in split_rows(enumerate(['1,"Ana,\\n', 'Bo"\\n', "2,Cy"], 1), ",")]
    [['1', 'Ana,\\nBo'], ['2', 'Cy']]
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    sample, lines = spy(lines, SAMPLE_LINES)
    quoted = quoted and (separator != "\t" or _quotes_its_cells([text for _, text in sample]))
    waiting = peekable(lines)
    taken: list[tuple[int, str]] = []

    def take(line: tuple[int, str]) -> str:
        taken.append(line)
        check_length(line[1])
        return line[1]

    reader = csv.reader(
        map(take, waiting),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=skip_spaces,
        strict=True,
    )
    while waiting:
        taken.clear()
        try:
            cells = next(reader)
        except AstralError as error:
            yield Row(taken[0][0], "", [], str(error))
        except csv.Error as error:
            waiting.prepend(*taken[1:])  # a stray quotation mark must swallow no other row
            is_closed = len(taken) == 1 and _has_text_after_quotes(error)
            yield _badly_quoted(*taken[0], separator, is_closed)
        else:
            text = "".join(text for _, text in taken).rstrip("\r\n")
            is_hint = taken[0][0] == 1 and _SEPARATOR_HINT.fullmatch(text)
            yield Row(taken[0][0], text, [] if is_hint else cells)


def filled_width(cells: Sequence[str]) -> int:
    """How many cells a row has, not counting empty ones at its end."""
    width = len(cells)
    while width and not cells[width - 1]:
        width -= 1
    return width


def _quotes_its_cells(lines: Sequence[str]) -> bool:
    """Many TSV files quote nothing. They show it by cells such as `"Hi" he said`."""
    reader = csv.reader(lines, delimiter="\t", strict=True)
    misquoted = spanning_lines = 0
    while reader.line_num < len(lines):
        try:
            spanning_lines += any("\n" in cell for cell in next(reader))
        except csv.Error as error:
            misquoted += _has_text_after_quotes(error)
    return not misquoted or spanning_lines > misquoted


def _has_text_after_quotes(error: csv.Error) -> bool:
    return "expected after" in str(error)


def _badly_quoted(number: int, line: str, separator: str, is_closed: bool) -> Row:
    """A line that breaks the rules of quoting keeps its quotation marks, if they are only text."""
    text = line.rstrip("\r\n")
    as_typed = text.split(separator)
    if separator == "\t":
        return Row(number, text, as_typed)
    if not is_closed:
        return Row(number, text, [], _NEVER_CLOSED)
    cells = next(csv.reader([text], delimiter=separator))
    has_stray_space = re.search(rf'" +({re.escape(separator)}|$)', text)
    return Row(number, text, cells if has_stray_space or len(cells) < len(as_typed) else as_typed)
