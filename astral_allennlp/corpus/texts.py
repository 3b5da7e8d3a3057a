"""Streams text to be tagged: text files, folders of them, JSON Lines, tables and corpora."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from astral_allennlp.corpus.json_lines import parse_line
from astral_allennlp.corpus.records import read_record
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser

STANDARD_INPUT = "-"
_PLAIN_TEXT = (".txt", ".md")


@dataclass(frozen=True)
class TextRecord:
    """One record of a file. It is split into words later, by whichever process tags it."""

    #: A record, a line of JSON that should hold one, a corpus's document, or why there is none.
    content: Mapping[str, Any] | str | Document | AstralError
    path: str
    line: int | None = None
    #: The key of the text, if the record's shape is not to decide that.
    text_key: str | None = None

    @property
    def place(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"

    def characters(self) -> int:
        if isinstance(self.content, Mapping):
            return sum(len(str(value)) for value in self.content.values())
        return len(self.content.text if isinstance(self.content, Document) else str(self.content))

    def read(self, tokeniser: Tokeniser) -> Document:
        if isinstance(self.content, AstralError):
            raise self.content
        if isinstance(self.content, Document):
            return self.content
        record = parse_line(self.content) if isinstance(self.content, str) else self.content
        return read_record(record, tokeniser, self.text_key)


def json_records(
    path: str, lines: Iterable[tuple[int, str]], text_key: str | None = None
) -> Iterator[TextRecord]:
    return (TextRecord(line, path, number, text_key) for number, line in lines)
