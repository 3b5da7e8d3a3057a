"""Prodigy's `db-out`: `text`, `spans` and the annotator's `answer`."""

from collections.abc import Iterator, Sequence
from typing import Any

from astral_allennlp.corpus.character_spans import mentions_in
from astral_allennlp.corpus.contents import Contents
from astral_allennlp.corpus.formats.annotated import Annotated, find_spans, read_annotated
from astral_allennlp.corpus.formats.json_file import Record
from astral_allennlp.corpus.source import Source, quote
from astral_allennlp.text.document import Document


def matches(source: Source, record: Record) -> bool:
    return isinstance(record.get(source.options.word_column or "text"), str) and (
        isinstance(record.get("spans"), list) or record.key("_task_hash") is not None
    )


def read(source: Source, records: Sequence[Record]) -> Contents:
    """Prodigy's own `tokens` are not used: new text must be split as this text is."""
    texts = []
    for record, spans in zip(records, find_spans(source, records, "spans"), strict=True):
        answer = str(record.get("answer") or "accept").strip().lower()
        if answer == "accept":
            text = record.get(source.options.word_column or "text")
            texts.append(Annotated(record, text, spans))
        elif answer in ("reject", "ignore"):
            source.warn(record.line, f'records with the answer "{answer}" were left out')
        else:
            raise source.error(record.line, f"{quote(answer)} is not accept, reject or ignore")
    return read_annotated(source, texts)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        spans = [{"start": m.start, "end": m.end, "label": m.label} for m in mentions_in(document)]
        yield {**document.fields, "text": document.text, "spans": spans, "answer": "accept"}
