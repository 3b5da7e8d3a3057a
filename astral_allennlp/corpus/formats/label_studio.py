"""Label Studio's JSON export, of tasks with `data` and `annotations`, and its flat JSON-MIN."""

from collections.abc import Iterator, Sequence
from typing import Any

from astral_allennlp.corpus.character_spans import mentions_in
from astral_allennlp.corpus.contents import Contents
from astral_allennlp.corpus.formats.annotated import Annotated, read_annotated
from astral_allennlp.corpus.formats.json_file import Record
from astral_allennlp.corpus.source import Source
from astral_allennlp.text.document import Document

#: Marks the fields that came from a task's `data`, whose names may be taken at the top level.
_DATA = "data."


def matches(source: Source, record: Record) -> bool:
    return isinstance(record.get("data"), dict) or bool(
        record.key("annotation_id") or _flat_spans(record)
    )


def read(source: Source, records: Sequence[Record]) -> Contents:
    texts = []
    for record in records:
        data = record.get("data")
        if not isinstance(data, dict):
            texts.append(Annotated(record, _text(source, record), _flat_spans(record)))
        elif annotation := _annotation(source, record):
            results = _objects(source, record, annotation.get("result"))
            # Choices, relations and the like are results too.
            spans = [result.get("value") for result in results if _marks_text(result)]
            text = _text(source, Record(record.line, data))
            others = {_DATA + key: value for key, value in data.items() if value is not text}
            texts.append(Annotated(record, text, spans, others))
    return read_annotated(source, texts)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    # The names in Label Studio's own template for named entities.
    control = {"from_name": "label", "to_name": "text", "type": "labels"}
    for document in documents:
        results = [
            {
                **control,
                "value": {"start": m.start, "end": m.end, "text": m.text, "labels": [m.label]},
            }
            for m in mentions_in(document)
        ]
        inner = {key: value for key, value in document.fields.items() if key.startswith(_DATA)}
        data = {key.removeprefix(_DATA): value for key, value in inner.items()}
        yield {
            **{key: value for key, value in document.fields.items() if key not in inner},
            "data": {**data, "text": document.text},
            "annotations": [{"result": results}],
        }


def _annotation(source: Source, record: Record) -> dict[str, Any] | None:
    every = _objects(source, record, record.get("annotations", "completions"))
    done = [each for each in every if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done:
        source.warn(record.line, "tasks that were skipped or never annotated were left out")
        return None
    if len(done) > 1:
        source.warn(record.line, "of several annotations, the ground truth or the last was read")
    return ([each for each in done if each.get("ground_truth")] or done)[-1]


def _objects(source: Source, record: Record, value: Any) -> list[dict[str, Any]]:
    if value is None or isinstance(value, list) and all(isinstance(v, dict) for v in value):
        return value or []
    raise source.error(record.line, "`annotations` and each `result` must be lists of objects")


def _marks_text(result: dict[str, Any]) -> bool:
    return str(result.get("type", "labels")).lower() in ("labels", "hypertextlabels")


def _flat_spans(record: Record) -> list[Any]:
    """JSON-MIN keeps spans under the name that the project gave to its labelling control."""
    lists = (value for value in record.values.values() if isinstance(value, list))
    return [v for value in lists for v in value if isinstance(v, dict) and "labels" in v]


def _text(source: Source, data: Record) -> Any:
    strings = [key for key, value in data.values.items() if isinstance(value, str)]
    key = data.key(source.options.word_column or "text", *(strings if len(strings) == 1 else []))
    if key is None:
        raise source.error(
            data.line, "the task has no `text`; name its key with the `word_column` option"
        )
    return data.values[key]
