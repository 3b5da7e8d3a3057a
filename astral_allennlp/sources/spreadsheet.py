"""Writes tables for a spreadsheet, in which users' text is never run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import IO

from astral_allennlp.errors import AstralError

Cell = str | int | float

#: A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Apostrophes
#: that are there already are matched too, so that one can always be removed again.
FORMULA = re.compile(r"'* *[=+\-@\t\r]")
#: It is no formula, and a column of amounts must stay one.
_NEGATIVE_NUMBER = re.compile(r"-[.,]?[0-9]+([.,][0-9]+)*([eE][-+]?[0-9]+|%)?")
#: Excel's limits.
MAX_CELL_LENGTH, _MAX_ROWS, _MAX_COLUMNS = 32_767, 1_048_576, 16_384
#: In characters.
_WIDEST_COLUMN = 60


class TooLargeForWorkbook(AstralError):
    pass


def write_table(file: IO[bytes], rows: Iterable[Sequence[Cell]], format: str) -> None:
    """Writes `csv`, `tsv` or `xlsx`. The first row is the header."""
    if format == "xlsx":
        return _write_workbook(file, rows)
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
    writer = csv.writer(text, delimiter="\t" if format == "tsv" else ",")
    writer.writerows(map(_csv_cell, row) for row in rows)
    text.detach()
    return None


def escape_formula(cell: str) -> str:
    """The cell as it should be written to a CSV file.

    >>> escape_formula("=SUM(A1)"), escape_formula("Lima")
    ("'=SUM(A1)", 'Lima')
    """
    return f"'{cell}" if FORMULA.match(cell) else cell


def find_escaped(cells: Iterable[str]) -> set[str]:
    """The cells whose first character is an escape. None is, unless every formula has one."""
    formulas = {cell for cell in cells if FORMULA.match(cell)}
    return formulas if all(cell.startswith("'") for cell in formulas) else set()


def _csv_cell(cell: Cell) -> Cell:
    is_text = isinstance(cell, str) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return escape_formula(str(cell)) if is_text else cell


def _write_workbook(file: IO[bytes], rows: Iterable[Sequence[Cell]]) -> None:
    from xlsxwriter import Workbook

    with Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        widths: dict[int, int] = {}
        for number, row in enumerate(rows):
            check_fits(number, row)
            for column, cell in enumerate(row):
                widths[column] = max(widths.get(column, 0), len(str(cell)))
                if not isinstance(cell, str):
                    sheet.write_number(number, column, cell)
                elif cell:
                    text = cell.encode(errors="replace").decode()  # half a surrogate pair
                    sheet.write_string(number, column, text, None if number else bold)
        for column, width in widths.items():
            sheet.set_column(column, column, min(width + 2, _WIDEST_COLUMN))
        sheet.freeze_panes(1, 0)


def check_fits(number: int, row: Sequence[Cell]) -> None:
    """`number` counts the rows from the header, which is 0."""
    if number >= _MAX_ROWS or len(row) > _MAX_COLUMNS:
        limit = f"{_MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns"
        raise TooLargeForWorkbook(
            f"A workbook holds {limit}, and this has more. Write a .csv instead."
        )
    if any(len(str(cell)) > MAX_CELL_LENGTH for cell in row):
        raise TooLargeForWorkbook(
            f"A workbook's cell holds {MAX_CELL_LENGTH:,} characters, and one in row "
            f"{number + 1:,} has more. Write a .csv instead."
        )
