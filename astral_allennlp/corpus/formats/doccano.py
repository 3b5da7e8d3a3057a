"""doccano's JSON Lines, and files shaped like it: `text`, with a list of spans."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile
from math import prod
from typing import Any

from more_itertools import map_reduce

from astral_allennlp.corpus.parsing.character_spans import spans_to_write
from astral_allennlp.corpus.parsing.offsets import CHARACTERS, UTF16
from astral_allennlp.corpus.parsing.opinions import by_several_people
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import (
    find_span_keys,
    read_span_lists,
    read_spans,
    text_key,
)
from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.text.document import Document

# The key has changed from release to release, and `label` may hold a text's classes.
_SPAN_KEYS = ("entities", "label", "labels", "annotations")
OWN_KEYS = ("label",)
# Texts without spans at a file's end are unopened if chance gives so many less often than this.
_CHANCE = 0.05
_UNOPENED = (
    "texts that nobody seems to have opened in doccano were left out; "
    "if they do hold no entities, read the file with --format spans"
)


def matches(source: Source, record: FileRecord) -> bool:
    key = record.key_holding(list, source.options.tag_column, _SPAN_KEYS)
    return bool(key and text_key(source, record))


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    keys = find_span_keys(source, records, *_SPAN_KEYS)
    # doccano counts offsets in the browser, in UTF-16. Python scripts count characters.
    is_export = any(map(_has_doccano_spans, records, keys))
    return read_span_lists(source, records, keys, UTF16 if is_export else CHARACTERS)


def keep_what_was_labelled(files: Sequence[tuple[Source, list[FileRecord]]]) -> None:
    """Edits the records of the exports among these files, to leave one of each opened text.

    doccano exports every text of a project, with an empty list if nobody has opened it. Unless the
    members share their labels, it writes such a file for each of them.
    """
    exports = [(source, records) for source, records in files if _is_export(source, records)]
    copies = map_reduce(
        ((source, record) for source, records in exports for record in records),
        lambda pair: _identity(*pair),
    )
    opened = set()
    for source, records in exports:
        has_copies = any(
            len({s.path for s, _ in copies[_identity(source, r)]}) > 1 for r in records
        )
        opened |= {_identity(source, record) for record in _opened(records, has_copies)}
    for _, records in exports:
        records.clear()
    kept = dict(exports)
    for identity, own in copies.items():
        source, first = own[0]
        if identity in opened:
            kept[source].append(_merged(own))
        else:
            source.warn(first.line, _UNOPENED)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        spans = UTF16.count(document.text, spans_to_write(document))
        triples = [[span.start, span.end, span.label] for span in spans]
        yield {**document.fields, "text": document.text, "label": triples}


def _has_doccano_spans(record: FileRecord, key: str | None) -> bool:
    """doccano writes triples under `label` or `labels`, or objects with a `start_offset`."""
    first = record.first_item(key)
    if isinstance(first, dict):
        return "start_offset" in first
    return isinstance(first, list) and key in ("label", "labels")


def _span_key(record: FileRecord) -> str | None:
    keys = [key for key in _SPAN_KEYS if isinstance(record.get(key), list)]
    return record.key(*filter(record.get, keys), *keys)


def _spans(record: FileRecord) -> list[Any]:
    return record.get(_span_key(record))


def _is_export(source: Source, records: Sequence[FileRecord]) -> bool:
    if source.is_prediction or source.options.unreviewed or source.options.tag_column:
        return False
    return all(
        record.key("id")
        and _span_key(record)
        and (not _spans(record) or _has_doccano_spans(record, _span_key(record)))
        for record in records
    )


def _identity(source: Source, record: FileRecord) -> tuple[str, str]:
    return str(record.get("id")), str(record.get(text_key(source, record)))


def _opened(records: Sequence[FileRecord], is_a_members: bool) -> Sequence[FileRecord]:
    """People work through the texts in order, and each member through a stretch of them."""
    begun = list(dropwhile(lambda record: not _spans(record), reversed(records)))[::-1]
    if is_a_members:
        return list(dropwhile(lambda record: not _spans(record), begun))
    empty, tail = sum(not _spans(record) for record in begun), len(records) - len(begun)
    # Laplace's rule of succession, for each text of the tail in turn.
    chance = prod((empty + 1 + i) / (len(begun) + 2 + i) for i in range(tail))
    return begun if tail > 1 and chance < _CHANCE else records


def _merged(copies: Sequence[tuple[Source, FileRecord]]) -> FileRecord:
    source, first = copies[0]
    if len(copies) == 1:
        return first
    source.note("copies of a text with the same id were merged")
    spans = by_several_people(
        [read_spans(s, record.line, _spans(record))[0] for s, record in copies]
    )
    if any(span.label == UNKNOWN for span in spans):
        source.warn(first.line, "where members' spans conflict, the words were read as unknown")
    items = [{"start_offset": s.start, "end_offset": s.end, "label": s.label} for s in spans]
    return FileRecord(first.line, {**first.values, str(_span_key(first)): items})
