"""The kinds of document. A kind's name is also a value for `--format`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DocumentKind:
    #: The file in `formats` that reads it.
    module: str
    #: What a message calls it.
    description: str
    suffixes: tuple[str, ...]
    has_pages: bool = False


DOCUMENT_KINDS = {
    "pdf": DocumentKind("pdf", "a PDF", (".pdf",), has_pages=True),
    "docx": DocumentKind("word", "a Word document", (".docx", ".docm")),
    "pptx": DocumentKind("slides", "a slide deck", (".pptx", ".pptm"), has_pages=True),
    "xlsx": DocumentKind("workbook", "a workbook", (".xlsx", ".xlsm")),
    "html": DocumentKind("web_page", "a web page", (".html", ".htm", ".xhtml")),
    "eml": DocumentKind("mail", "an e-mail", (".eml",)),
    "mbox": DocumentKind("mail", "a mailbox", (".mbox",)),
    "srt": DocumentKind("subtitles", "a SubRip file", (".srt",)),
    "vtt": DocumentKind("subtitles", "a WebVTT file", (".vtt",)),
}
DOCUMENT_KIND_BY_SUFFIX = {
    suffix: name for name, kind in DOCUMENT_KINDS.items() for suffix in kind.suffixes
}
