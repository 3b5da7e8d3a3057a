"""What a format's reader returns for one file."""

from dataclasses import dataclass

from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser


@dataclass(frozen=True)
class Contents:
    documents: list[Document]
    #: The tag scheme, for a format that holds a tag for each word.
    scheme: str | None = None
    word_column: int | str | None = None
    tag_column: int | str | None = None
    #: The tokeniser that split the text, for a format that holds raw text.
    tokeniser: Tokeniser | None = None
    #: The format that was found, if one module reads several.
    format: str | None = None
