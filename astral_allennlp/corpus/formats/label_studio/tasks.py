"""Picks the annotation to read from each Label Studio task, in the full export or a flat one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import whole_number
from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.errors import quote
from astral_allennlp.sources.records import is_list_of

#: Marks the fields that came from a task's `data`, whose names may be taken at the top level.
DATA_PREFIX = "data."
#: Where a task keeps a model's suggestions. They are read only if `tag_column` names this key.
SUGGESTIONS_KEY = "predictions"

# What a flat export adds to each task's own data.
_BOOKKEEPING = {
    *("id", "annotator", "annotation_id", "created_at", "updated_at"),
    *("lead_time", "was_cancelled", "agreement"),
}
_UNANNOTATED = "tasks that were skipped or never annotated were left out"
_SEVERAL = "of several annotations, the ground truth or the newest was read"


class Region(NamedTuple):
    #: `start`, `end`, `labels`, and perhaps `text` and `score`.
    value: dict[str, Any]
    #: Its `to_name`, which a flat export leaves out.
    target: str = ""


@dataclass(frozen=True)
class Task:
    line: int
    #: The strings in its data, one of which is the text.
    texts: dict[str, str]
    regions: list[Region]
    fields: dict[str, Any]


def read_tasks(source: Source, records: Sequence[FileRecord]) -> list[Task]:
    """The tasks that someone has annotated, each once."""
    rows = [record for record in records if not isinstance(record.get("data"), dict)]
    given = source.options.tag_column
    if rows and given and not any(row.key(given) for row in rows):
        raise source.error(None, f"no record has the key {quote(given)}, given as `tag_column`")
    has_annotation_ids = any("annotation_id" in row.values for row in rows)
    tasks = []
    # A flat export has a row for each annotation, so a task may have several.
    rows_by_task: dict[object, list[FileRecord]] = {}
    for number, record in enumerate(records):
        if isinstance(record.get("data"), dict):
            tasks.append(_full_task(source, record))
        elif has_annotation_ids and not (_is_annotated(record) or source.options.unreviewed):
            source.warn(record.line, _UNANNOTATED)
        else:
            # The text is compared too. Exports of two projects may have been joined, and the `id`
            # may be the user's own, which sentences from one record share.
            texts = _flat_texts(record)
            text = texts.get("text") or max(texts.values(), key=len, default="")
            identity = (str(record.get("id")), text) if record.key("id") else number
            rows_by_task.setdefault(identity, []).append(record)
    tasks += [_flat_task(source, own) for own in rows_by_task.values()]
    return [task for task in tasks if task]


def flat_regions(record: FileRecord) -> dict[str, list[dict[str, Any]]]:
    """A flat export keeps regions under the name that the project gave to each control."""
    lists = {key: value for key, value in record.values.items() if isinstance(value, list)}
    regions = {key: list(filter(_is_region, values)) for key, values in lists.items()}
    return {key: values for key, values in regions.items() if values}


def _is_region(value: Any) -> bool:
    """Choices, relations and the like are results too, but they mark no text."""
    if not isinstance(value, dict) or "start" not in value:
        return False
    return any(key.endswith("labels") or key == "taxonomy" for key in value)


def _is_annotated(row: FileRecord) -> bool:
    if str(row.get("was_cancelled")).lower() == "true":
        return False
    if "annotation_id" in row.values:
        return row.get("annotation_id") not in (None, "")
    return bool(flat_regions(row))


def _flat_texts(row: FileRecord) -> dict[str, str]:
    own = {key: value for key, value in row.values.items() if key not in _BOOKKEEPING}
    return {key: value for key, value in own.items() if isinstance(value, str)}


def _flat_task(source: Source, rows: list[FileRecord]) -> Task | None:
    row = _best(source, rows)
    controls = flat_regions(row)
    given = source.options.tag_column
    read = [key for key in controls if not given or key == row.key(given)]
    regions = _labelled(source, row.line, [Region(v) for key in read for v in controls[key]])
    fields = row.fields(*read, "annotation_id")
    return None if regions is None else Task(row.line, _flat_texts(row), regions, fields)


def _full_task(source: Source, record: FileRecord) -> Task | None:
    wants_suggestions = source.options.tag_column == SUGGESTIONS_KEY
    keys = [SUGGESTIONS_KEY] if wants_suggestions else ["annotations", "completions"]
    every = _objects(source, record, record.get(*keys))
    done = [each for each in every if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done and not source.options.unreviewed:
        advice = (
            "; to read their suggestions as predictions, "
            f"set the `tag_column` option (--tag-column {SUGGESTIONS_KEY})"
        )
        # An export lists only the numbers of a task's predictions.
        suggestions = record.get(SUGGESTIONS_KEY)
        can_read = isinstance(suggestions, list) and any(isinstance(s, dict) for s in suggestions)
        source.warn(record.line, _UNANNOTATED + advice * can_read)
        return None
    annotation = _best(source, [FileRecord(record.line, each) for each in done or [{}]])
    found = []
    for result in _objects(source, record, annotation.get("result")):
        value: Any = result.get("value")
        if _is_region(value):
            value = {"score": result.get("score"), **value}
            found.append(Region(value, str(result.get("to_name") or "")))
    regions = _labelled(source, record.line, found)
    data = record.get("data")
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    fields = {DATA_PREFIX + key: value for key, value in data.items()} | record.fields(*keys)
    return None if regions is None else Task(record.line, texts, regions, fields)


def _best(source: Source, annotations: list[FileRecord]) -> FileRecord:
    def rank(annotation: FileRecord) -> tuple[bool, str, int]:
        time = str(annotation.get("updated_at", "created_at") or "")
        number = whole_number(annotation.get("annotation_id")) or 0
        return annotation.get("ground_truth") is True, time, number

    *others, best = sorted(annotations, key=rank)
    for other in others:
        source.warn(other.line, _SEVERAL)
    return best


def _labelled(source: Source, line: int, regions: list[Region]) -> list[Region] | None:
    """The regions with their labels. None if the task's regions are not spans of plain text."""
    for value, _ in regions:
        if whole_number(value["start"]) is None or "startOffset" in value:
            cause = "tasks whose regions lie in HTML or paragraphs, not plain text, were left out"
            source.warn(line, cause, quote(value))
            return None
    by_extent: dict[tuple[str, str, str], list[Region]] = {}
    for region in regions:
        extent = region.target, str(region.value["start"]), str(region.value.get("end"))
        by_extent.setdefault(extent, []).append(region)
    labelled = []
    for own in by_extent.values():
        # A taxonomy on a region that has a label of its own only describes that entity further.
        named = [(r, r.value.get("labels") or r.value.get("hypertextlabels")) for r in own]
        if not any(labels for _, labels in named):
            named = [(region, _taxonomy_labels(region.value.get("taxonomy"))) for region in own]
        kept = [r._replace(value={**r.value, "labels": labels}) for r, labels in named if labels]
        if not kept:
            source.warn(line, "regions with no label were read as unknown", quote(own[0].value))
            kept = [own[0]._replace(value={**own[0].value, "labels": [UNKNOWN]})]
        labelled += kept
    return labelled


def _taxonomy_labels(paths: Any) -> list[Any]:
    """`Place/City` for the path from Place down to City."""
    paths = paths if isinstance(paths, list) else []
    return ["/".join(map(str, path)) if isinstance(path, list) else path for path in paths]


def _objects(source: Source, record: FileRecord, value: Any) -> list[dict[str, Any]]:
    if value is None or is_list_of(dict, value):
        return value or []
    raise source.error(record.line, "`annotations` and each `result` must be lists of objects")
