"""Raw text whose spans give their offsets as a pair: `{"span": [0, 3], "type": "PER"}`.

Any other list of spans beside a text is read here too, under whatever key it is.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from astral_allennlp.corpus.parsing.character_spans import character_spans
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
    has_pairs = any(isinstance(spans[0], dict) and "span" in spans[0] for spans in lists.values())
    has_own_key = bool(lists) and not any(isinstance(record.get(key), list) for key in _SPAN_KEYS)
    return bool(text_key(source, record)) and (has_pairs or has_own_key)


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    found = (key for record in records for key, value in record.values.items() if are_spans(value))
    keys = find_span_keys(source, records, *_SPAN_KEYS, next(found, ""))
    return read_span_lists(source, records, keys)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        spans = [{"span": [s.start, s.end], "type": s.label} for s in character_spans(document)]
        yield {**document.fields, "text": document.text, "entities": spans}
