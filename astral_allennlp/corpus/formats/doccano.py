"""doccano's JSON Lines: `text`, with `label` triples or `entities` of offsets."""

from collections.abc import Iterator, Sequence
from typing import Any

from astral_allennlp.corpus.character_spans import mentions_in
from astral_allennlp.corpus.contents import Contents
from astral_allennlp.corpus.formats.annotated import Annotated, find_spans, read_annotated
from astral_allennlp.corpus.formats.json_file import Record
from astral_allennlp.corpus.source import Source
from astral_allennlp.text.document import Document


def matches(source: Source, record: Record) -> bool:
    return isinstance(_text(source, record), str) and isinstance(_spans(source, [record])[0], list)


def read(source: Source, records: Sequence[Record]) -> Contents:
    found = zip(records, _spans(source, records), strict=True)
    texts = [Annotated(record, _text(source, record), spans) for record, spans in found]
    for each in texts:
        if each.spans is None:
            source.warn(each.record.line, "records with no list of spans were read as having none")
    return read_annotated(source, texts)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        triples = [[found.start, found.end, found.label] for found in mentions_in(document)]
        yield {**document.fields, "text": document.text, "label": triples}


def _text(source: Source, record: Record) -> Any:
    return record.get(source.options.word_column or "text", "data", "sentence")


def _spans(source: Source, records: Sequence[Record]) -> list[Any]:
    # The key has changed from release to release, and `label` may hold a text's classes.
    return find_spans(source, records, "entities", "label", "labels", "annotations")
