"""Tagged records as a table for people: their own columns, each type's names, and `entities`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from more_itertools import last

from astral_allennlp.deploy.bulk.layout import Layout, Record, Records
from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.sources.records import moved_aside
from astral_allennlp.sources.spreadsheet import MAX_CELL_LENGTH, Cell, check_fits
from astral_allennlp.sources.tables import find_column
from astral_allennlp.text.accents import composed

#: A spreadsheet rounds a longer number.
_LARGEST_EXACT = 10**15


def readable_rows(records: Records, layout: Layout) -> Iterator[list[Cell]]:
    """The header, and a row for each record. The columns of error records alone come last."""
    own: dict[str, None] = {}
    failed: dict[str, None] = {}
    for record in records():
        if "error" in record:
            failed |= dict.fromkeys(record)
        else:
            own |= dict.fromkeys(_own_fields(record, layout))
    columns = layout.in_order(own or _own_fields(layout.blank_record, layout))
    extras = [name for name in layout.added_fields(()) if name not in ("text", "words", "tags")]
    errors = [name for name in failed if name == "error" or name not in columns]
    added = [*layout.labels, *extras, *errors]
    yield [*moved_aside(dict.fromkeys(columns), added), *added]
    for record in records():
        if "error" in record:
            cells = [None if name == "error" else record.get(name) for name in columns]
            cells += [record.get(name) for name in added]
        else:
            fields = _own_fields(record, layout)
            cells = [fields.get(name) for name in columns]
            cells += [_names(record, label) for label in layout.labels]
            cells += [*(record.get(name) for name in extras), *[None] * len(errors)]
        yield list(map(_cell, cells))


def check_fit_workbook(lines: Sequence[bytes], rows_before: int, layout: Layout) -> None:
    """Refuses a batch of the journal as soon as it is tagged, and not when the job is over."""
    for number, line in enumerate(lines, rows_before + 1):
        # A cell is no longer than the line of JSON that holds it.
        long = [json.loads(line)] if len(line) > MAX_CELL_LENGTH else []
        check_fits(number, last(readable_rows(long.__iter__, layout)) if long else ())


def _own_fields(record: Record, layout: Layout) -> Record:
    """The input's fields under the names that it gave them, with its text once."""
    added = layout.added_fields(record)
    fields = {name: value for name, value in record.items() if name not in added}
    if "text" in added and isinstance(fields.get("sentences"), list):
        del fields["sentences"]  # the text again, word by word
    for name in (*added, "error"):
        was_moved = name in layout.positions and f"input_{name}" not in layout.positions
        if was_moved and f"input_{name}" in fields:
            fields[name] = fields.pop(f"input_{name}")
    if "text" in added and "text" in record:
        column = find_column((*layout.text_columns, "text")[0], fields)
        if column is None or (fields[column] or "") != record["text"]:
            fields = {**moved_aside(fields, ["text"]), "text": record["text"]}
        elif "text" in layout.positions:  # a record leaves out a `text` that repeats ours
            fields.setdefault("text", record["text"])
    return fields


def _names(record: Record, label: str) -> str:
    names = (each["text"] for each in record["entities"] if each["label"] == label)
    return "; ".join(dict.fromkeys(" ".join(composed(name).split()) for name in names))


def _cell(value: Any) -> Cell:
    """A cell that holds a list, such as `entities`, holds it as JSON."""
    if isinstance(value, str) or type(value) in (int, float) and abs(value) < _LARGEST_EXACT:
        return value
    return "" if value is None else dump_line(value).rstrip("\n")
