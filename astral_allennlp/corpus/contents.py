"""What a format's reader hands back."""

from dataclasses import dataclass

from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser


@dataclass(frozen=True)
class Contents:
    documents: list[Document]
    scheme: str | None = None
    word_column: int | str | None = None
    tag_column: int | str | None = None
    #: Set by a format that holds raw text, to the tokeniser that split it.
    tokeniser: Tokeniser | None = None
    #: Set by a reader of several formats, to the one it found.
    format: str | None = None
