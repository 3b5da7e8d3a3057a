"""What an index is made from: tagged records, with the mentions in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

#: The fields that say what a record is, in order of preference.
_TITLE_FIELDS = "title", "subject", "id"
#: Those that say which part of its file it is.
_PART_FIELDS = "sheet", "attachment"
_MAX_TITLE_LENGTH = 150


@dataclass(frozen=True, slots=True)
class Mention:
    """One place where a name is written."""

    #: The record's position in the input, from 0.
    record: int
    start: int
    end: int
    #: As it is written, with one space for any gap between its words.
    spelling: str
    label: str
    score: float = 1.0
    page: int | None = None
    #: The field that the offsets count in, if that is not `text`.
    column: str | None = None


@dataclass(frozen=True)
class IndexedRecord:
    path: str
    #: What tells it from the other records of its file, such as its subject or its line.
    title: str
    #: The texts that have mentions, by the mentions' `column`.
    texts: Mapping[str | None, str]
    mentions: tuple[Mention, ...]
    #: Why the record could not be read or tagged, if it could not.
    error: str | None = None

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.path, self.title]))


def read_indexed(number: int, fields: Mapping[str, Any]) -> IndexedRecord:
    """From a record as `astral tag` writes it, which may be an error record."""
    path = str(fields.get("path") or "")
    line = f"line {fields['line']}" if isinstance(fields.get("line"), int) else ""
    parts = [f"{key} {fields[key]}" for key in _PART_FIELDS if fields.get(key)]
    if "entities" not in fields:
        return IndexedRecord(
            path, ", ".join(filter(None, [line, *parts])), {}, (), str(fields["error"])
        )
    found = (_read_mention(number, entity, fields) for entity in fields["entities"])
    mentions = tuple(dict.fromkeys(mention for mention in found if mention.spelling))
    texts = {mention.column: fields[mention.column or "text"] for mention in mentions}
    named = {str(key).lower(): value for key, value in fields.items() if value not in (None, "")}
    titles = (f"{'id ' * (key == 'id')}{named[key]}" for key in _TITLE_FIELDS if key in named)
    title = " ".join(next(titles, line).split())[:_MAX_TITLE_LENGTH]
    return IndexedRecord(path, ", ".join(filter(None, [title, *parts])), texts, mentions)


def _read_mention(number: int, entity: Mapping[str, Any], fields: Mapping[str, Any]) -> Mention:
    start, end, score, page = (
        entity["start"],
        entity["end"],
        entity.get("score"),
        entity.get("page"),
    )
    column = str(entity["column"]) if entity.get("column") else None
    return Mention(
        number,
        start,
        end,
        " ".join(fields[column or "text"][start:end].split()),
        entity["label"],
        score if isinstance(score, int | float) else 1.0,
        page if isinstance(page, int) else None,
        column,
    )
