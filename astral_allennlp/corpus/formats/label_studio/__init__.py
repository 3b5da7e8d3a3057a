"""Label Studio's exports: JSON with `data` and `annotations`, and the flat JSON-MIN and CSV."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any

from astral_allennlp.corpus.formats.label_studio.tasks import (
    DATA_PREFIX,
    SUGGESTIONS_KEY,
    Region,
    Task,
    flat_regions,
    read_tasks,
)
from astral_allennlp.corpus.parsing.annotated import read_annotated
from astral_allennlp.corpus.parsing.character_spans import spans_to_write
from astral_allennlp.corpus.parsing.offsets import AnnotatedText
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import are_spans, read_spans
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Document, Span

_STORED_FILE = re.compile(r"/data/(upload|local-files)/|(s3|gs|azure-blob)://")
_WEB_ADDRESS = re.compile(r"https?://\S+")
# The names in Label Studio's own template for named entities.
_CONTROL = {"from_name": "label", "to_name": "text", "type": "labels"}
#: The keys of a task that no field of the user's may take.
OWN_KEYS = ("data", "annotations", "completions")


def matches(source: Source, record: FileRecord) -> bool:
    if isinstance(record.get("data"), dict) or flat_regions(record):
        return True
    return "annotation_id" in record.values and not any(map(are_spans, record.values.values()))


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    tasks = read_tasks(source, records)
    # A task's data may hold several strings. The project's text is the one with most regions.
    marked = Counter(_marked_key(task, region) for task in tasks for region in task.regions)
    keys = [key for key, _ in marked.most_common() if key]
    keys.insert(0 if "text" in keys else len(keys), "text")
    targets = Counter(region.target for task in tasks for region in task.regions)
    usual_target = (
        "text" if "text" in targets else max(targets, key=targets.__getitem__, default="")
    )
    texts = [_read(source, task, keys, usual_target) for task in tasks]
    return read_annotated(source, texts, predicted=source.options.tag_column == SUGGESTIONS_KEY)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        fields = document.fields
        outer = {key: value for key, value in fields.items() if not key.startswith(DATA_PREFIX)}
        data = {key.removeprefix(DATA_PREFIX): fields[key] for key in fields if key not in outer}
        spans = spans_to_write(document)
        results = [_result(document, number, span) for number, span in enumerate(spans, 1)]
        labels: dict[str, Any] = {"annotations": [{"result": results}]}
        if document.predicted:
            # Only what is in `data` comes back from Label Studio after the review.
            data = outer | data
            outer = {key: outer[key] for key in ["id"] if key in outer}
            scores = [span.score for span in spans if span.score is not None]
            least_sure = {"score": min(scores)} if scores else {}
            labels = {
                SUGGESTIONS_KEY: [{"model_version": "astral", **least_sure, "result": results}]
            }
        yield {**outer, "data": {**data, "text": document.text}, **labels}


def labelling_config(labels: Iterable[str]) -> str:
    """The XML of a project's labelling interface, whose names are those that `write` uses."""
    names = _CONTROL["from_name"], _CONTROL["to_name"]
    lines = [
        "<View>",
        f'  <Labels name="{names[0]}" toName="{names[1]}">',
        *(f'    <Label value="{escape(label)}"/>' for label in labels),
        "  </Labels>",
        f'  <Text name="{names[1]}" value="$text"/>',
        "</View>",
    ]
    return "\n".join(lines) + "\n"


def _result(document: Document, number: int, span: Span) -> dict[str, Any]:
    covered = document.text[span.start : span.end]
    value = {"start": span.start, "end": span.end, "text": covered, "labels": [span.label]}
    score = {"score": span.score} if document.predicted and span.score is not None else {}
    return {"id": f"span{number}", **_CONTROL, "value": value, **score}


def _read(source: Source, task: Task, usual_keys: list[str], usual_target: str) -> AnnotatedText:
    given = source.options.word_column
    only_key = list(task.texts) if len(task.texts) == 1 else []
    key = FileRecord(task.line, task.texts).key(*([given] if given else usual_keys + only_key))
    if key is None:
        raise source.error(
            task.line,
            f"the task's text is under none of the usual keys; it has {quote(list(task.texts))}. "
            "Name one with the `word_column` option (--word-column)",
        )
    text, values = task.texts[key], []
    for region in task.regions:
        marked = _marked_key(task, region, preferred=key)
        if marked == key or marked is None and region.target == usual_target:
            values.append(region.value)
        else:
            source.warn(
                task.line,
                "regions in a task's other texts were left out; "
                "the `word_column` option (--word-column) chooses the text",
                quote(marked or region.target),
            )
    is_misplaced = any(not _is_quoted_in(value, text) for value in values)
    if _STORED_FILE.match(text) or _WEB_ADDRESS.fullmatch(text) and is_misplaced:
        raise source.error(
            task.line,
            f"the export holds a link, {quote(text)}, and not the text itself; "
            "replace each link with the text of its file",
        )
    spans, quotes = read_spans(source, task.line, values)
    fields = {name: value for name, value in task.fields.items() if value is not text}
    return AnnotatedText(task.line, text, spans, quotes, fields=fields)


def _marked_key(task: Task, region: Region, preferred: str = "text") -> str | None:
    """Which of the task's strings the region lies in, if that can be told.

    `to_name` names a tag of the labelling interface, which is usually named after its key.
    """
    keys = [key for key in (region.target, preferred) if key in task.texts]
    quoting = (key for key in [*keys, *task.texts] if _is_quoted_in(region.value, task.texts[key]))
    return next(quoting, region.target if region.target in task.texts else None)


def _is_quoted_in(value: dict[str, Any], text: str) -> bool:
    start, end = value.get("start"), value.get("end")
    return type(start) is type(end) is int and text[start:end] == value.get("text")
