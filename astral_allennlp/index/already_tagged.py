"""Recognises a record that has its entities already, so that no model need see it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.sources.json_lines import parse_line
from astral_allennlp.sources.records import TEXT_KEYS
from astral_allennlp.sources.spreadsheet import find_escaped
from astral_allennlp.sources.texts import TextRecord
from astral_allennlp.tagging.options import TaggingOptions

Fields = Mapping[str, Any]


def read_already_tagged(record: TextRecord, options: TaggingOptions) -> Fields | None:
    """The record, with the entities that meet the types and thresholds. None if it needs tagging.

    A record that cannot be read, or whose entities are not where they say, gives an error record.
    """
    try:
        fields = record.parse()
        if not isinstance(fields, Mapping):
            return None
        has_text = any(fields.get(key) for key in (*TEXT_KEYS, *record.text_keys, "entities"))
        if fields.get("error") and not has_text:
            return {key: value for key, value in fields.items() if value}
        fields = _from_table(fields, record.text_keys)
        if not _is_tagged(fields, record.text_keys):
            return None
        for entity in fields["entities"]:
            _check(entity, fields[_column(entity)])
    except AstralError as error:
        return {"error": str(error)}
    return {
        **fields,
        "entities": [each for each in fields["entities"] if _is_wanted(each, options)],
    }


def _from_table(fields: Fields, text_keys: Sequence[str]) -> Fields:
    """Undoes what `astral tag` does to a record for a table.

    There `entities` is JSON, the text stays in its own column, and a formula has an apostrophe.
    """
    if not isinstance(fields.get("entities"), str):
        return fields
    texts = {key: cell for key, cell in fields.items() if isinstance(cell, str)}
    escaped = find_escaped(texts.values())
    row = {**fields, **{key: cell[1:] for key, cell in texts.items() if cell in escaped}}
    if len(text_keys) == 1:
        row.setdefault("text", row.get(text_keys[0]))
    with suppress(AstralError):
        return row | {"entities": parse_line(fields["entities"])}
    return fields


def _is_tagged(fields: Fields, text_keys: Sequence[str]) -> bool:
    entities = fields.get("entities")
    if not isinstance(entities, list):
        return False
    if not all(isinstance(e, Mapping) and {"start", "end", "label"} <= e.keys() for e in entities):
        return False
    if not entities and "text" not in fields:  # several columns were tagged, and had none
        return len(text_keys) != 1 and not any(key in fields for key in TEXT_KEYS)
    columns = set(map(_column, entities)) or {"text"}
    is_other_wanted = any(fields.get(key) not in (None, fields.get("text")) for key in text_keys)
    if columns == {"text"} and is_other_wanted and not any("column" in e for e in entities):
        return False
    return all(isinstance(fields.get(column), str) for column in columns)


def _column(entity: Fields) -> str:
    return str(entity.get("column") or "text")


def _check(entity: Fields, text: str) -> None:
    start, end = entity["start"], entity["end"]
    if not (type(start) is type(end) is int and 0 <= start < end <= len(text)):
        raise AstralError(
            f"an entity runs from {quote(start)} to {quote(end)}, "
            f"and its text has {len(text):,} characters"
        )
    if not isinstance(entity["label"], str) or not entity["label"]:
        raise AstralError(f"an entity's label must be a name, not {quote(entity['label'])}")
    found = text[start:end]
    if isinstance(said := entity.get("text"), str) and said.split() != found.split():
        raise AstralError(
            f"the entity {quote(said)} is not at {start} to {end}: the text there is {quote(found)}"
        )


def _is_wanted(entity: Fields, options: TaggingOptions) -> bool:
    label, score = entity["label"], entity.get("score")
    is_doubted = isinstance(score, int | float) and score < options.threshold_for(label)
    return label in (options.types or [label]) and not is_doubted
