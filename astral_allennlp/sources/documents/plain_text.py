"""Lays a document out as plain text, so that a sentence ends where its paragraph or cell does."""

import io
import re
from bisect import bisect
from collections.abc import Iterable

from astral_allennlp.sources.documents.contents import PAGE_BREAK, Sheet, UnreadableDocument
from astral_allennlp.sources.text_files import FileError, decode

_SOFT_HYPHEN = re.compile("\xad(?:[ \t]*\n(?!\n))?")
_SPACES = re.compile(r"[ \t\n]{2,}")
_DEFAULT_SHEET_NAME = re.compile(r"Sheet ?\d*")
_PLAINER = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
    | dict.fromkeys(["\r", "\v", PAGE_BREAK], "\n")
    | dict.fromkeys("\0\u200b\u2060\ufeff", "")
)


def paragraph(text: str) -> str:
    return f"\n\n{text}\n\n"


def cell(text: str) -> str:
    return f"{text.strip()}\t"


def row(cells: str) -> str:
    """A row with one cell is set apart, or it could be taken for a wrapped line of prose."""
    cells = cells.strip()
    return f"{cells}\n" if "\t" in cells else paragraph(cells)


def tidy(text: str) -> str:
    """Drops what cannot be seen, and shortens each gap to the strongest break in it.

    >>> tidy(paragraph("Lind\\xadgren") + row(cell("ﬁrm") + cell("") + cell(" Oslo ")))
    'Lindgren\\n\\nfirm\\tOslo'
    """
    text = _SOFT_HYPHEN.sub("", text.replace("\r\n", "\n").translate(_PLAINER))
    return _SPACES.sub(lambda gap: _strongest_break(gap[0]), text).strip()


def sheet_text(sheet: Sheet) -> str:
    name = "" if _DEFAULT_SHEET_NAME.fullmatch(sheet.name) else sheet.name
    rows = "".join(row("".join(map(cell, cells))) for cells in sheet.rows)
    return tidy(paragraph(name) + rows + paragraph(sheet.notes))


def join_pages(pages: Iterable[str]) -> str:
    return f"\n{PAGE_BREAK}\n".join(map(tidy, pages))


def page_numbers(text: str, positions: Iterable[int]) -> list[int]:
    """The page, from 1, of each position in a text that `join_pages` made.

    >>> page_numbers(join_pages(["Ana", "", "Bo"]), [0, 9])
    [1, 3]
    """
    breaks = [found.start() for found in re.finditer(PAGE_BREAK, text)]
    return [bisect(breaks, position) + 1 for position in positions]


def decoded(data: bytes, encoding: str | None) -> str:
    try:
        return "".join(piece for _, piece in decode(io.BytesIO(data), "", encoding))
    except FileError as error:
        raise UnreadableDocument(error.cause) from error


def _strongest_break(gap: str) -> str:
    return "\n" * min(gap.count("\n"), 2) or ("\t" if "\t" in gap else " ")
