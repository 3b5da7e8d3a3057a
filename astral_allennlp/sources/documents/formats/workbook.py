"""XLSX, through openpyxl. A formula gives the value that was saved with it, and is never run."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any
from zipfile import ZipFile

from lxml import etree
from more_itertools import rstrip
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape

from astral_allennlp.files import max_unpacked_size
from astral_allennlp.sources.documents.contents import (
    EXPANDS_TOO_FAR,
    DocumentContents,
    Sheet,
    UnreadableDocument,
)
from astral_allennlp.sources.documents.formats import office
from astral_allennlp.sources.documents.plain_text import paragraph, tidy

_OUTSIDE_THE_CELLS = (*office.FIGURES, "comments", "drawing")
#: In a header or a footer: a font, a colour, a size, a section, or a field such as the page number.
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[\w+-]{6}|\d+|[A-Z&])')
_PRINTED_AS = {"&&": "&", "&L": "\t", "&C": "\t", "&R": "\t"}


def read(data: bytes, encoding: str | None) -> DocumentContents:
    reader = ExcelReader(office.open_package(data), read_only=True, data_only=True)
    reader.read()
    parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    sheets, room = [], max_unpacked_size(len(data))
    for sheet in reader.wb.worksheets:
        sheet.reset_dimensions()  # the size that a sheet declares is often wrong
        filled = (list(rstrip(map(_shown, cells), _is_empty)) for cells in sheet.iter_rows())
        rows = list(rstrip(filled, _is_empty))
        # Cells share their strings, and empty ones are not stored, so the zip's size shows neither.
        room -= sum(len(cell) for cells in rows for cell in cells)
        room -= sum(map(bool, rows)) * max(map(len, rows), default=0)
        if room < 0:
            raise UnreadableDocument(EXPANDS_TOO_FAR)
        part = parts[sheet.title]
        notes = tidy("".join([*_margins(reader.archive, part), *_drawn(reader.archive, part)]))
        if notes or any(cell.strip() for cells in rows for cell in cells):
            sheets.append(Sheet(sheet.title, rows, notes))
    return DocumentContents(sheets=sheets)


def _is_empty(value: object) -> bool:
    return not value


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str | None):
        return unescape(value or "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, int | float):
        # Excel shows 15 digits. A format such as 00000 keeps the zeros that begin a postal code.
        digits = str(value) if isinstance(value, int) else f"{value:.15g}"
        return digits if cell.number_format.strip("0") else digits.zfill(len(cell.number_format))
    return str(value)


def _margins(archive: ZipFile, part: str) -> Iterator[str]:
    """A sheet's headers and footers, which openpyxl skips when it streams."""
    tags = ["{*}row", "{*}headerFooter"]
    with archive.open(part) as file:
        for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
            for margin in element if element.tag.endswith("headerFooter") else ():
                text = _PRINT_CODE.sub(lambda code: _PRINTED_AS.get(code[0], ""), margin.text or "")
                yield paragraph(text)
            element.clear()


def _drawn(archive: ZipFile, part: str) -> Iterator[str]:
    """The comments, text boxes and charts that a sheet links to, or that its drawing does."""
    links = get_rels_path(part)
    for link in get_dependents(archive, links) if links in archive.namelist() else ():
        if link.Type.rpartition("/")[2] in _OUTSIDE_THE_CELLS and link.TargetMode != "External":
            yield office.visible_text(office.parse_xml(archive.read(link.target)))
            yield from _drawn(archive, link.target)
