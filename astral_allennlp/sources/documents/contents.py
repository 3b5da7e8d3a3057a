"""What is found in a document's bytes, and the reasons why nothing may be."""

from collections.abc import Sequence
from dataclasses import dataclass

from astral_allennlp.errors import AstralError
from astral_allennlp.files import MAX_EXPANSION

#: It stands between the pages of a PDF or the slides of a deck, and nowhere else in their text.
PAGE_BREAK = "\f"
NEEDS_A_PASSWORD = "it needs a password; save a copy that has none"
EXPANDS_TOO_FAR = f"it expands to over {MAX_EXPANSION} times its size, which is the limit"


class UnreadableDocument(AstralError):
    """Its message quotes nothing from the document, so redacted output may show it."""


@dataclass(frozen=True)
class Attachment:
    name: str
    #: What may say how to read it: the suffix of its name, and then that of its media type.
    suffixes: tuple[str, str]
    data: bytes
    encoding: str | None


@dataclass(frozen=True)
class Sheet:
    name: str
    #: Every row from the first, as far as its last filled cell.
    rows: Sequence[Sequence[str]]
    #: What lies outside its cells: its header and footer, comments, text boxes and charts.
    notes: str


@dataclass(frozen=True)
class DocumentContents:
    text: str = ""
    #: Why some or all of it could not be read.
    problems: Sequence[str] = ()
    #: Of an e-mail.
    subject: str = ""
    attachments: Sequence[Attachment] = ()
    #: Of a workbook, which has no `text` of its own.
    sheets: Sequence[Sheet] = ()
