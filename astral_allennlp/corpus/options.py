"""What a user may tell the reader. Ordinary files need none of it."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    #: Any of Python's codecs. The default is UTF-8.
    encoding: str | None = None
    #: A name in `reading.FORMATS`. The default goes by the file's content.
    format: str | None = None
    #: A number counted from 1 (from the right if negative), a header's name or a JSON key.
    word_column: int | str | None = None
    tag_column: int | str | None = None
    #: The tags that 0, 1, 2… stand for: a list, or a string with commas, which becomes one.
    labels: Sequence[str] | str | None = None
    #: Whose spaCy rules split raw text. The default is English.
    language: str | None = None
    #: The tag of words outside any entity, in a file that does not call it `O`.
    outside: str | None = None
    #: How spans count their offsets: a name in `offsets.CONVENTIONS`. The default is what fits.
    offsets: str | None = None
    #: Also reads the tasks of an annotation tool that were skipped or are still unreviewed. That
    #: is for a caller that wants only their text: their labels are not gold.
    unreviewed: bool | None = None

    def __post_init__(self) -> None:
        if isinstance(self.labels, str):
            # A list pasted from Python or JSON has brackets and quotes.
            labels = [label.strip(" []'\"") for label in self.labels.split(",")]
            object.__setattr__(self, "labels", labels if any(labels) else None)
