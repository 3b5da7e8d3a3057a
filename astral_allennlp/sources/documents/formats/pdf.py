"""PDF, through PDFium: each page's text, and then its comments and its filled-in fields."""

import ctypes
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial

import regex
from more_itertools import consecutive_groups
from pypdfium2 import PdfDocument, PdfiumError, PdfMatrix, PdfObject, PdfPage, PdfTextPage
from pypdfium2 import raw as pdfium

from astral_allennlp.files import max_unpacked_size
from astral_allennlp.sources.documents.contents import (
    EXPANDS_TOO_FAR,
    NEEDS_A_PASSWORD,
    DocumentContents,
    UnreadableDocument,
)
from astral_allennlp.sources.documents.formats.right_to_left import (
    RIGHT_TO_LEFT,
    text_in_reading_order,
)
from astral_allennlp.sources.documents.plain_text import join_pages, paragraph

#: PDFium puts U+FFFE for a hyphen at the end of a line, and drops the line break.
_BROKEN_WORD = re.compile(r"(?<!\w)(\w*+)\ufffe(?:\r\n)?(?=(\w*))")
_HYPHENATED_WORD = re.compile(r"(?<!\w)(\w++-)(?=(\w+))")
#: What a font may call a glyph when it does not know its letter.
_NO_LETTER = regex.compile(r"[\p{Co}\ufffd]")
#: TeX's bitmap fonts name no letters either, but their codes are ASCII, and so mostly these.
_PLAIN_ASCII = re.compile(r"[a-z0-9.,]")
#: A stream that begins with zlib's header.
_DEFLATED_STREAM = re.compile(rb"stream\r?\n(?=x)")
_LONGEST_DICTIONARY = 2000
#: A page number or a stamp that was added to a scan lies in this share of the page, at an edge.
_MARGIN = 0.12
_MAX_STAMP_LENGTH = 300
#: A smaller share of a page may be just a logo.
_MIN_SCANNED_AREA = 0.15
#: Letters that are drawn as outlines take at least this many paths to fill a few lines.
_MIN_OUTLINES = 100
_MAX_PAGE_RANGES = 20
_FIELDS_WITH_TEXT = (
    pdfium.FPDF_FORMFIELD_TEXTFIELD,
    pdfium.FPDF_FORMFIELD_COMBOBOX,
    pdfium.FPDF_FORMFIELD_LISTBOX,
)
_SCANNED = "a scan or a picture, with no text to read; run it through OCR"
_PARTLY_DAMAGED = "part of it is damaged, so some of its text may be missing"
_UNMAPPED = "set in a font that does not say what its letters are; run it through OCR"


def read(data: bytes, encoding: str | None) -> DocumentContents:
    pages: list[str] = []
    unread: dict[str, list[int]] = {}
    with closing(_open(data)) as document:
        is_encrypted = pdfium.FPDF_GetSecurityHandlerRevision(document) >= 0
        problems = [] if is_encrypted or _streams_are_whole(data) else [_PARTLY_DAMAGED]
        for index in range(len(document)):
            text, cause = _read_page(document, index)
            pages.append(text)
            if cause:
                unread.setdefault(cause, []).append(index + 1)
    problems += [f"{_subject(numbers, len(pages))} {cause}" for cause, numbers in unread.items()]
    is_all_unread = sum(map(len, unread.values())) == len(pages)
    return DocumentContents(
        "" if is_all_unread else _join_broken_words(join_pages(pages)), problems
    )


def _open(data: bytes) -> PdfDocument:
    try:
        document = PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise UnreadableDocument(NEEDS_A_PASSWORD) from error
        raise
    if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        raise UnreadableDocument("it is an XFA form, whose pages a script draws; print it to PDF")
    document.init_forms()
    return document


def _streams_are_whole(data: bytes) -> bool:
    """PDFium draws what it can of a corrupt stream and says nothing, so zlib is asked instead.

    It also refuses a bomb. Pictures are passed over: they are never unpacked to read the text.
    """
    room, are_whole = max_unpacked_size(len(data)), True
    for stream in _DEFLATED_STREAM.finditer(data):
        start = stream.end()
        dictionary = data[max(0, start - _LONGEST_DICTIONARY) : start].rpartition(b"obj")[2]
        if b"/FlateDecode" in dictionary and not re.search(rb"/Image\b", dictionary):
            deflated = data[start : data.find(b"endstream", start)]
            try:
                room -= len(zlib.decompressobj().decompress(deflated, room))
            except zlib.error:
                are_whole = False
            if room <= 0:
                raise UnreadableDocument(EXPANDS_TOO_FAR)
    return are_whole


def _read_page(document: PdfDocument, index: int) -> tuple[str, str | None]:
    """Its text, and the reason if that is not what a reader sees."""
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
            text = text_page.get_text_range()
            if RIGHT_TO_LEFT.search(text):
                text = text_in_reading_order(text_page)
            notes = "".join(map(paragraph, _annotations(document, page)))
            codes = _unmapped_codes(text_page)
            unknown = len(_PLAIN_ASCII.sub("", codes)) + len(_NO_LETTER.findall(text))
            if 2 * unknown > len("".join(text.split())):
                return notes, _UNMAPPED
            # Past one byte, such a code is surely a glyph's number, and not a letter.
            text = text.translate({ord(code): " " for code in codes if ord(code) > 0xFF})
            is_scan = len(text) < _MAX_STAMP_LENGTH and _is_scan(page, text_page)
            return text + notes, _SCANNED if is_scan else None
    except PdfiumError:
        return "", "damaged"


def _unmapped_codes(text_page: PdfTextPage) -> str:
    """What PDFium gave for the glyphs whose font does not say which letters they are."""
    page, positions = text_page.raw, range(text_page.count_chars())
    unmapped = (at for at in positions if pdfium.FPDFText_HasUnicodeMapError(page, at) == 1)
    return "".join(chr(pdfium.FPDFText_GetUnicode(page, at) & 0xFFFF) for at in unmapped)


def _is_scan(page: PdfPage, text_page: PdfTextPage) -> bool:
    left, bottom, right, top = page.get_bbox()
    across, down = _MARGIN * (right - left), _MARGIN * (top - bottom)
    if text_page.get_text_bounded(left + across, bottom + down, right - across, top - down).strip():
        return False
    objects = list(page.get_objects())
    area = sum(_area(each) for each in objects if each.type == pdfium.FPDF_PAGEOBJ_IMAGE)
    paths = sum(each.type == pdfium.FPDF_PAGEOBJ_PATH for each in objects)
    return area > _MIN_SCANNED_AREA * (right - left) * (top - bottom) or paths > _MIN_OUTLINES


def _area(image: PdfObject) -> float:
    """An image is a unit square, scaled by its own matrix and by those of the forms around it."""
    matrix: PdfMatrix = image.get_matrix()
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c)
    return scale * _area(image.container) if image.container else scale


def _annotations(document: PdfDocument, page: PdfPage) -> Iterator[str]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, index)
        kind, form = pdfium.FPDFAnnot_GetSubtype(note), document.formenv
        is_shown = not pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if is_shown and kind == pdfium.FPDF_ANNOT_WIDGET:
            if form and pdfium.FPDFAnnot_GetFormFieldType(form, note) in _FIELDS_WITH_TEXT:
                yield _string(partial(pdfium.FPDFAnnot_GetFormFieldValue, form, note))
        elif is_shown and kind not in (pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_LINK):
            yield _string(partial(pdfium.FPDFAnnot_GetStringValue, note, b"Contents"))
        pdfium.FPDFPage_CloseAnnot(note)


def _string(fill: Callable[..., int]) -> str:
    """PDFium says how many bytes a string has, and then fills a buffer with its UTF-16."""
    buffer = ctypes.create_string_buffer(fill(None, 0))
    fill(ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _join_broken_words(text: str) -> str:
    """The hyphen stays before a capital or a digit, and in a word that has it elsewhere too."""
    hyphenated = {"".join(halves) for halves in _HYPHENATED_WORD.findall(text.lower())}

    def join(word: re.Match[str]) -> str:
        first, rest = word.groups()
        is_compound = (first[-1:].islower() and rest[:1].isupper()) or rest[:1].isdigit()
        return first + "-" * (is_compound or f"{first}-{rest}".lower() in hyphenated)

    return _BROKEN_WORD.sub(join, text)


def _subject(numbers: Sequence[int], page_count: int) -> str:
    """How a message about those pages begins."""
    if len(numbers) == page_count:
        return "it is"
    if len(numbers) == 1:
        return f"page {numbers[0]} of {page_count} is"
    runs = [list(run) for run in consecutive_groups(numbers)]
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    more = " and more" * (len(ranges) > _MAX_PAGE_RANGES)
    return f"each of pages {', '.join(ranges[:_MAX_PAGE_RANGES])}{more} of {page_count} is"
