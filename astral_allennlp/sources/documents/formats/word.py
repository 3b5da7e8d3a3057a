"""DOCX, through python-docx: its headers, its body, its notes and comments, and its footers."""

from docx.package import Package

from astral_allennlp.sources.documents.contents import DocumentContents
from astral_allennlp.sources.documents.formats import office
from astral_allennlp.sources.documents.plain_text import tidy

_AFTER_THE_BODY = (*office.FIGURES, "footnotes", "endnotes", "comments", "footer")
_NOT_MERGED = "part of it is another file, which Word merges in on opening; save it again in Word"


def read(data: bytes, encoding: str | None) -> DocumentContents:
    [main] = office.related_parts(Package.open(office.open_package(data)), ["officeDocument"])
    [body] = office.parse_xml(main.blob).findall("{*}body")
    text = office.visible_text(body)
    problems = [_NOT_MERGED] if office.related_parts(main, ["aFChunk"]) else []
    if not text.strip() and office.related_parts(main, ["image"]):
        problems.append(office.ONLY_PICTURES)
    after = "".join(office.related_text(main, [kind]) for kind in _AFTER_THE_BODY)
    return DocumentContents(tidy(office.related_text(main, ["header"]) + text + after), problems)
