"""CLUENER: `label` maps each type to its names, and each name to its inclusive offsets."""

from collections.abc import Iterator, Sequence
from typing import Any

from astral_allennlp.corpus.parsing.annotated import read_annotated
from astral_allennlp.corpus.parsing.offsets import INCLUSIVE
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import read_text, text_key
from astral_allennlp.errors import quote


def matches(source: Source, record: FileRecord) -> bool:
    types = record.get(source.options.tag_column or "label")
    return bool(text_key(source, record)) and _maps_to(dict, types)


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    texts = []
    for record in records:
        if key := record.key(source.options.tag_column or "label"):
            spans = list(_spans(source, record.line, record.values[key]))
            texts.append(read_text(source, record, spans, key))
        else:
            source.warn(record.line, "records with no `label` were left out")
    return read_annotated(source, texts, INCLUSIVE)


def _spans(source: Source, line: int, types: Any) -> Iterator[dict[str, Any]]:
    if not _maps_to(dict, types) or not all(_maps_to(list, names) for names in types.values()):
        cause = f'expected {{"type": {{"name": [[start, end]]}}}}, not {quote(types)}'
        raise source.error(line, cause)
    for label, names in types.items():
        for name, pairs in names.items():
            yield from ({"span": pair, "label": label, "text": name} for pair in pairs)


def _maps_to(kind: type, value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(item, kind) for item in value.values())
