"""What Word, PowerPoint and Excel files share: each is a zip of XML, with the same names for text.

The libraries' own `text` leaves out text boxes, footnotes, tracked insertions, charts and
diagrams. So the libraries find a file's parts, and `visible_text` maps the XML of each.
"""

import io
from collections.abc import Collection
from typing import Any
from zipfile import ZipFile

from lxml import etree

from astral_allennlp.files import max_unpacked_size
from astral_allennlp.sources.documents.contents import (
    EXPANDS_TOO_FAR,
    NEEDS_A_PASSWORD,
    UnreadableDocument,
)
from astral_allennlp.sources.documents.plain_text import cell, paragraph, row

#: The relationships, by the ends of their names, that lead to something drawn among the text.
FIGURES = ("chart", "diagramData")
ONLY_PICTURES = "it holds only pictures, such as a scan, with no text to read; run it through OCR"

#: Office 97 saved its files in this container, and later versions put an encrypted zip in it.
_COMPOUND_FILE_MAGIC = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
#: A paragraph's tab stops, tracked deletions, phonetic guides, and the numbers behind a chart.
_UNSEEN = {"pPr", "lstStyle", "del", "moveFrom", "rt", "rPh", "numCache", "numLit"}
#: A chart's label, and the text of a comment on a slide or a cell.
_LABELS = {"v", "text"}


def open_package(data: bytes) -> io.BytesIO:
    """Refuses a bomb by the sizes that its parts declare. `zipfile` gives no more than those."""
    if data.startswith(_COMPOUND_FILE_MAGIC):
        old = "it is in the format of Office 97-2003; save it in today's"
        raise UnreadableDocument(NEEDS_A_PASSWORD if _ENCRYPTED_STREAM in data else old)
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > max_unpacked_size(len(data)):
            raise UnreadableDocument(EXPANDS_TOO_FAR)
    return io.BytesIO(data)


def related_parts(part: Any, kinds: Collection[str]) -> list[Any]:
    """For python-docx and python-pptx. A link to anything outside the file is not followed."""
    inside = (each for each in part.rels.values() if not each.is_external)
    return [each.target_part for each in inside if each.reltype.rpartition("/")[2] in kinds]


def related_text(part: Any, kinds: Collection[str]) -> str:
    """Sections often repeat one header, which is given once."""
    texts = (visible_text(parse_xml(each.blob)) for each in related_parts(part, kinds))
    return "".join(dict.fromkeys(texts))


def parse_xml(data: bytes) -> Any:
    return etree.fromstring(data, _PARSER)


def visible_text(element: Any) -> str:
    """Text boxes come after the paragraph that they are anchored in, so as not to cut it."""
    boxes: list[str] = []
    return _text(element, boxes) + "".join(boxes)


def _text(element: Any, boxes: list[str]) -> str:
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    if name in _CHARACTERS:
        return _CHARACTERS[name]
    if name in _UNSEEN or _is_hidden(name, element):
        return ""
    if name == "AlternateContent":  # the same thing for new readers, and again for old ones
        return "".join([_text(choice, boxes) for choice in element[:1]])
    own_boxes: list[str] = []
    inner = "".join([_text(child, own_boxes if name == "p" else boxes) for child in element])
    if name == "txbxContent":
        boxes.append(inner)
        return ""
    if name in _LABELS:
        return paragraph((element.text or "").strip() + inner)
    if name == "tc":
        return cell(inner)
    if name == "tr":
        return row(inner)
    return paragraph(inner) + "".join(own_boxes) if name in ("p", "tbl") else inner


def _is_hidden(name: str, element: Any) -> bool:
    """Word's hidden text, and the field that stands for a slide's number."""
    if name == "r" and (vanish := element.find("{*}rPr/{*}vanish")) is not None:
        return not {"0", "false", "off"}.intersection(vanish.values())
    return name == "fld" and element.get("type") == "slidenum"
