"""doccano's JSON Lines, and files shaped like it: `text`, with a list of spans."""

from collections.abc import Iterator, Sequence
from typing import Any

from astral_allennlp.corpus.parsing.character_spans import character_spans
from astral_allennlp.corpus.parsing.offsets import CHARACTERS, UTF16
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import find_span_keys, read_span_lists, text_key
from astral_allennlp.text.document import Document

# The key has changed from release to release, and `label` may hold a text's classes.
_SPAN_KEYS = ("entities", "label", "labels", "annotations")
OWN_KEYS = ("label",)


def matches(source: Source, record: FileRecord) -> bool:
    key = record.key_holding(list, source.options.tag_column, _SPAN_KEYS)
    return bool(key and text_key(source, record))


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    keys = find_span_keys(source, records, *_SPAN_KEYS)
    # doccano counts offsets in the browser, in UTF-16. Python scripts count characters.
    is_export = any(map(_has_doccano_spans, records, keys))
    return read_span_lists(source, records, keys, UTF16 if is_export else CHARACTERS)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        spans = UTF16.count(document.text, character_spans(document))
        triples = [[span.start, span.end, span.label] for span in spans]
        yield {**document.fields, "text": document.text, "label": triples}


def _has_doccano_spans(record: FileRecord, key: str | None) -> bool:
    """doccano writes triples under `label` or `labels`, or objects with a `start_offset`."""
    first = record.first_item(key)
    if isinstance(first, dict):
        return "start_offset" in first
    return isinstance(first, list) and key in ("label", "labels")
