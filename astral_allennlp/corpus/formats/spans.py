"""Raw text whose spans give their offsets as a pair: `{"span": [0, 3], "type": "PER"}`.

Presidio's datasets are read here too, and any other list of spans beside a text, under any key.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from astral_allennlp.corpus.parsing.character_spans import spans_to_write
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import (
    are_spans,
    find_span_keys,
    read_span_lists,
    text_key,
)
from astral_allennlp.text.document import Document

_SPAN_KEYS = ("entities", "spans", "label", "labels", "annotations")
OWN_KEYS = ("entities",)


def matches(source: Source, record: FileRecord) -> bool:
    lists = {key.lower(): value for key, value in record.values.items() if are_spans(value)}
    has_own_shape = any(
        isinstance(s[0], dict) and s[0].keys() & {"span", "start_position"} for s in lists.values()
    )
    has_own_key = bool(lists) and not any(isinstance(record.get(key), list) for key in _SPAN_KEYS)
    return bool(text_key(source, record)) and (has_own_shape or has_own_key)


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    found = (key for record in records for key, value in record.values.items() if are_spans(value))
    keys = find_span_keys(source, records, *_SPAN_KEYS, next(found, ""))
    return read_span_lists(source, records, keys)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        spans = [{"span": [s.start, s.end], "type": s.label} for s in spans_to_write(document)]
        yield {**document.fields, "text": document.text, "entities": spans}
