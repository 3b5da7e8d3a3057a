"""Reads a file as its parts: one document, or a mailbox's messages and their attachments."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from math import inf
from pathlib import Path
from typing import IO

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.files import has_gzip_suffix, max_unpacked_size
from astral_allennlp.messages import warn_once
from astral_allennlp.sources import text_files
from astral_allennlp.sources.documents.contents import (
    EXPANDS_TOO_FAR,
    Attachment,
    DocumentContents,
    Sheet,
    UnreadableDocument,
)
from astral_allennlp.sources.documents.kinds import DOCUMENT_KIND_BY_SUFFIX, DOCUMENT_KINDS
from astral_allennlp.sources.documents.plain_text import decoded
from astral_allennlp.sources.documents.process import parse_in_child

#: Of one document or one message, which is held in memory whole.
MAX_DOCUMENT_BYTES = 1_000_000_000
_MAX_ATTACHMENT_DEPTH = 20
_ATTACHED_TEXT = (".txt", ".md", ".csv", ".tsv")
_BLOCK_BYTES = 1 << 20
#: A line that begins "From " begins a message if it has a date, or if a header follows it.
_ENVELOPE = re.compile(rb"From \S* .{0,100}\d:\d\d.{0,30}\d{4}")
_HEADER = re.compile(rb"[\w-]+: ")
_ESCAPED_FROM = re.compile(rb">+From ")


@dataclass(frozen=True)
class Part:
    """Something that becomes a record: a text, a sheet, or the reason why one was not read."""

    content: str | Sheet | AstralError
    #: What tells it from the file's other parts: `message`, `subject`, `attachment` and `sheet`.
    names: Mapping[str, str | int] = field(default_factory=dict)
    has_pages: bool = False
    #: In a mailbox, the line on which its message begins.
    line: int | None = None
    #: The size of its document or message, on the first part that comes from that.
    file_bytes: int = 0


def read_parts(path: Path, kind: str, encoding: str | None) -> Iterator[Part]:
    with text_files.open_bytes(path) as file:
        pieces = _pieces(file, path)
        if kind == "mbox":
            yield from _mailbox_parts(pieces, encoding)
            return
        data = bytearray()
        for piece in pieces:
            _append(data, piece)
    yield from _sized(_parts(kind, bytes(data), encoding, {}), len(data))


def _pieces(file: IO[bytes], path: Path) -> Iterator[bytes]:
    """Blocks of the file, each of which ends at the end of a line if one is near."""
    left = max_unpacked_size(path.stat().st_size) if has_gzip_suffix(path) else inf
    try:
        while piece := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            if (left := left - len(piece)) < 0:
                raise UnreadableDocument(EXPANDS_TOO_FAR)
            yield piece
    except text_files.GZIP_ERRORS as error:
        raise UnreadableDocument("the compressed data is damaged") from error


def _append(data: bytearray, piece: bytes) -> None:
    data += piece
    if len(data) > MAX_DOCUMENT_BYTES:
        raise UnreadableDocument(f"it is over the limit of {MAX_DOCUMENT_BYTES:,} bytes")


def _mailbox_parts(pieces: Iterator[bytes], encoding: str | None) -> Iterator[Part]:
    lines = (line for piece in pieces for line in piece.splitlines(keepends=True))
    number = 0
    for number, (line, message) in enumerate(_messages(lines), 1):
        parts = _parts("eml", message, encoding, {"message": number})
        yield from (replace(part, line=line) for part in _sized(parts, len(message)))
    if not number:
        raise UnreadableDocument("it has no messages")


def _messages(lines: Iterator[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each message with its first line's number. Unlike `mailbox`, this streams, and only reads."""
    start, message = 1, bytearray()
    for number, (line, following) in enumerate(pairwise(chain(lines, [b""])), 1):
        if line.startswith(b"From ") and (_ENVELOPE.match(line) or _HEADER.match(following)):
            if message.strip():
                yield start, bytes(message)
            start, message = number, bytearray()
        _append(message, line[1:] if _ESCAPED_FROM.match(line) else line)
    if message.strip():
        yield start, bytes(message)


def _sized(parts: Iterator[Part], size: int) -> Iterator[Part]:
    return (part if index else replace(part, file_bytes=size) for index, part in enumerate(parts))


def _parts(
    kind: str, data: bytes, encoding: str | None, names: Mapping[str, str | int], depth: int = 0
) -> Iterator[Part]:
    try:
        contents = _contents(kind, data, encoding, depth)
    except AstralError as error:
        yield Part(error, names)
        return
    names = {**names, "subject": contents.subject} if contents.subject else names
    yield from (Part(UnreadableDocument(problem), names) for problem in contents.problems)
    if contents.text.strip():
        yield Part(contents.text, names, kind != "text" and DOCUMENT_KINDS[kind].has_pages)
    elif not (contents.problems or contents.sheets or contents.attachments or depth):
        yield Part(UnreadableDocument("it has no text"), names)
    yield from (Part(sheet, {**names, "sheet": sheet.name}) for sheet in contents.sheets)
    for each in contents.attachments:
        if each.data and (attached_kind := _kind_of(each)):
            name = "/".join(filter(None, [str(names.get("attachment", "")), each.name]))
            attached = {**names, "attachment": name}
            yield from _parts(attached_kind, each.data, each.encoding, attached, depth + 1)


def _contents(kind: str, data: bytes, encoding: str | None, depth: int) -> DocumentContents:
    if not data:
        raise UnreadableDocument("it is empty")
    if depth > _MAX_ATTACHMENT_DEPTH:
        raise UnreadableDocument(f"attachments may be nested at most {_MAX_ATTACHMENT_DEPTH} deep")
    is_text = kind == "text"
    contents = (
        DocumentContents(decoded(data, encoding))
        if is_text
        else parse_in_child(kind, data, encoding)
    )
    if len(contents.text) > (limit := text_files.MAX_LINE_LENGTH):
        raise UnreadableDocument(f"its text is over the limit of {limit:,} characters")
    return contents


def _kind_of(attachment: Attachment) -> str | None:
    for suffix in attachment.suffixes:
        kind = "text" if suffix in _ATTACHED_TEXT else DOCUMENT_KIND_BY_SUFFIX.get(suffix)
        if kind not in (None, "mbox"):
            return kind
    by_name, by_type = attachment.suffixes
    # What follows the dot of "Letter to J. Paz" is no type.
    suffix = by_name if by_name[1:].isalnum() else by_type
    warn_once("attachments of type %s cannot be read, and are left out", quote(suffix))
    return None
