"""One e-mail, through Python's `email`: its headers, its body, and its attachments' bytes."""

import mimetypes
from collections.abc import Iterator
from email import errors, message_from_bytes, policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from pathlib import Path
from typing import Any

from astral_allennlp.sources.documents.contents import (
    Attachment,
    DocumentContents,
    UnreadableDocument,
)
from astral_allennlp.sources.documents.formats.web_page import html_text
from astral_allennlp.sources.documents.plain_text import decoded

_SHOWN_HEADERS = ("From", "To", "Cc", "Subject", "Bcc")
_OTHER_HEADERS = ("Date", "Content-Type", "Message-ID", "Received")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_CUT_SHORT = errors.StartBoundaryNotFoundDefect, errors.CloseBoundaryNotFoundDefect
#: Mail programs name these character sets, and write their supersets.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}
#: They say that the sender did not look.
_UNDECLARED = (None, "", "us-ascii", "unknown-8bit", "x-unknown")
#: Python knows these only where the system lists them.
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIX_BY_TYPE = {
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
}

# Addresses are shown as they were written. Parsing them would drop any that is malformed.
_HEADERS: Any = HeaderRegistry()
for _name in _SHOWN_HEADERS:
    _HEADERS.map_to_type(_name, UnstructuredHeader)
_POLICY = policy.default.clone(header_factory=_HEADERS, refold_source="none")


def read(data: bytes, encoding: str | None) -> DocumentContents:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)
    if not any(name in message for name in _SHOWN_HEADERS + _OTHER_HEADERS):
        raise UnreadableDocument("it has no headers, so it is damaged, or is not an e-mail")
    headers = {name: _header(message, name) for name in _SHOWN_HEADERS}
    texts = ["\n".join(f"{name}: {value}" for name, value in headers.items() if value)]
    problems, attachments = [], []
    if any(isinstance(defect, _CUT_SHORT) for part in message.walk() for defect in part.defects):
        problems.append("it is damaged: a part of it is cut short or missing")
    for part in _shown_parts(message, encoding):
        if part.get_content_type() in _ENCRYPTED:
            problems.append("it is encrypted or sealed; save it again from your mail program")
        elif _is_body(part):
            try:
                texts.append(_body(part, encoding))
            except UnreadableDocument as error:
                problems.append(f"in its body, {error}")
        elif not _is_decoration(part):
            attachments.append(_attachment(part, encoding))
    return DocumentContents(
        "\n\n".join(filter(None, texts)), problems, headers["Subject"], attachments
    )


def _header(message: Any, name: str) -> str:
    return " ".join(", ".join(filter(None, message.get_all(name, ()))).split())


def _shown_parts(part: Any, encoding: str | None) -> Iterator[Any]:
    """Of alternatives, a mail program shows the last, which is the richest."""
    kind = part.get_content_type()
    if not (kind.startswith("multipart/") and part.is_multipart()) or kind in _ENCRYPTED:
        yield part
        return
    children = [list(_shown_parts(child, encoding)) for child in part.get_payload()]
    if kind == "multipart/alternative":
        readable = [each for each in children if any(_has_text(leaf, encoding) for leaf in each)]
        children = readable[-1:] or children
    yield from (leaf for leaves in children for leaf in leaves)


def _is_body(part: Any) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html", "text/enriched")
    return is_text and not (part.is_attachment() or part.get_filename())


def _has_text(part: Any, encoding: str | None) -> bool:
    try:
        return _is_body(part) and bool(_body(part, encoding))
    except UnreadableDocument:
        return False


def _body(part: Any, encoding: str | None) -> str:
    text = decoded(part.get_payload(decode=True), _encoding(part, encoding))
    if part.get_content_subtype() != "plain":
        return html_text(text)
    text = text.replace("\r\n", "\n")
    # RFC 3676: a line that ends in a space goes on, here perhaps in the middle of a word.
    return (text.replace(" \n", "") if part.get_param("delsp") == "yes" else text).strip()


def _encoding(part: Any, default: str | None) -> str | None:
    declared = part.get_content_charset()
    return default if declared in _UNDECLARED else _SUPERSETS.get(declared, declared)


def _is_decoration(part: Any) -> bool:
    """A logo, a digital signature, a server's report or the shell of a damaged message."""
    if part.get_content_maintype() == "image":
        return not part.is_attachment()
    kind = part.get_content_type()
    return kind.endswith(("-signature", "/delivery-status")) or kind.startswith("multipart/")


def _attachment(part: Any, encoding: str | None) -> Attachment:
    name, kind = part.get_filename() or "", part.get_content_type()
    if part.is_multipart():  # a forwarded message
        forwarded = part.get_payload(0).as_bytes(policy=_POLICY)
        return Attachment(name or "message.eml", (".eml", ".eml"), forwarded, encoding)
    by_type = _SUFFIX_BY_TYPE.get(kind) or mimetypes.guess_extension(kind) or ""
    suffixes, data = (Path(name).suffix.lower(), by_type), part.get_payload(decode=True)
    return Attachment(name or f"unnamed{by_type}", suffixes, data, _encoding(part, encoding))
