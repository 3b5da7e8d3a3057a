"""Keeps users' text from being run as a formula when a CSV file is opened in a spreadsheet."""

import re
from collections.abc import Iterable

#: A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Apostrophes
#: that are there already are matched too, so that one can always be removed again.
FORMULA = re.compile(r"'* *[=+\-@\t\r]")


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
