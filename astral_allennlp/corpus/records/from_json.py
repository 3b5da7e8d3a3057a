"""The records of a JSON or JSON Lines file, each with its line or its number in an array."""

import re
from typing import Any

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import START_KEYS
from astral_allennlp.errors import quote
from astral_allennlp.sources.json_lines import parse_values
from astral_allennlp.sources.records import is_list_of

# A comment or a code fence on top still counts as JSON, so that the error is about the JSON.
_OPENING = re.compile(
    r'\s*(?:(?://|```|# ).*\n\s*){0,3}(\{\s*["}]|\[\s*(\{|\[|\]\s*$|".*",\s*\{)|\{\s*\'\w+\'\s*:)'
)


def matches(source: Source) -> bool:
    return bool(_OPENING.match(source.text))


def read_records(source: Source) -> list[FileRecord]:
    """One object a line, an array of them, or an object that wraps such an array."""
    whole = list(parse_values(source.path, source.text))
    values = [(line, each) for line, value in whole for each in _unpacked(value)]
    if len(values) == 1 and (inner := _wrapped(values[0][1])):
        values = [(values[0][0], value) for value in inner]
    if len(values) > 1 and values[0][0] == values[-1][0]:
        source.by_record = True
        values = list(enumerate((value for _, value in values), 1))
    return [FileRecord(line, _as_object(source, line, value)) for line, value in values]


def _as_object(source: Source, line: int, value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if _is_training_pair(value):
        return {"text": value[0], **value[1]}
    # Stanza writes a sentence as a bare list of its tokens, and a document as a list of those.
    if is_list_of(dict, value):
        return {"sentences": [value]}
    if is_list_of(list, value):
        return {"sentences": value}
    raise source.error(line, f"a record must be a JSON object, not {quote(value)}")


def _is_training_pair(value: Any) -> bool:
    """spaCy 2's `[text, {"entities": …}]`, which several small annotation tools still write."""
    return isinstance(value, list) and [type(part) for part in value] == [str, dict]


def _wrapped(value: Any) -> list[Any]:
    """The records inside a file's only object, unless that object is itself a record."""
    if not isinstance(value, dict):
        return []
    if FileRecord(0, value).key("text", "tokens", "words", "tokenized_text", "annotation_id"):
        return []
    if isinstance(value.get("data"), dict | str):
        return []
    lists = [items for items in value.values() if isinstance(items, list) and items]
    lists = [items for items in lists if _may_be_record(items[0])]
    return lists[0] if len(lists) == 1 else []


def _may_be_record(value: Any) -> bool:
    """False for a span, so that a lone record is not mistaken for a wrapper of its spans."""
    if not isinstance(value, dict):
        return _is_training_pair(value)
    return not FileRecord(0, value).key(*START_KEYS, "span")


def _unpacked(value: Any) -> list[Any]:
    """The records of an array, unless it is itself one: a spaCy pair, or a Stanza sentence."""
    if not isinstance(value, list):
        return [value]
    first = next(iter(value), None)
    tag = first.get("ner") if isinstance(first, dict) else None
    is_sentence = isinstance(tag, str) and re.fullmatch(r"[^\s,]+", tag)
    return [value] if is_sentence or isinstance(first, str) else value
