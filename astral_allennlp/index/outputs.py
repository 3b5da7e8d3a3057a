"""Writes an index: as a page, or with a line or a row for each name."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from astral_allennlp.files import atomic_write
from astral_allennlp.index.merging.names import Name
from astral_allennlp.index.page import render_page
from astral_allennlp.index.records import IndexedRecord, Mention
from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.sources.spreadsheet import MAX_CELL_LENGTH, write_table

INDEX_FORMATS = "html", "csv", "tsv", "xlsx", "jsonl"
#: What stands for the label, in the entry of a record that could not be read.
NOT_READ = "NOT READ"


def write_index(
    output: Path, format: str, names: Sequence[Name], records: Sequence[IndexedRecord]
) -> None:
    with atomic_write(output) as temporary, temporary.open("wb") as file:
        if format == "html":
            # JSON input can hold half a surrogate pair, which UTF-8 cannot.
            file.write(render_page(names, records).encode(errors="replace"))
        elif format == "jsonl":
            file.writelines(dump_line(entry).encode() for entry in _json_entries(names, records))
        else:
            write_table(file, _table_rows(names, records), format)


def _json_entries(names: Iterable[Name], records: Sequence[IndexedRecord]) -> Iterator[Any]:
    """A record that failed comes last, with every key that a name has, and `error`."""
    for name in names:
        mentions = [_describe(mention, records[mention.record]) for mention in name.mentions]
        yield _entry(name.name, name.label, list(name.variants), mentions)
    for record in records:
        if record.error:
            yield _entry(record.place, NOT_READ, [], []) | {"error": record.error}


def _table_rows(names: Iterable[Name], records: Sequence[IndexedRecord]) -> Iterator[list[Any]]:
    """The header, then the names, then any records that failed."""
    failed = [record for record in records if record.error]
    error, no_error = (["error"], [""]) if failed else ([], [])
    yield ["name", "label", "mentions", "documents", "variants", "found_in", *error]
    for name in names:
        by_record = groupby(name.mentions, lambda mention: mention.record)
        places = [_with_pages(records[number].place, own) for number, own in by_record]
        counts = len(name.mentions), len(places)
        yield [name.name, name.label, *counts, _cell(list(name.variants)), _cell(places), *no_error]
    for record in failed:
        yield [record.place, NOT_READ, 0, 0, "", "", record.error]


def _entry(name: str, label: str, variants: list[str], mentions: list[Any]) -> dict[str, Any]:
    return {"name": name, "label": label, "variants": variants, "mentions": mentions}


def _describe(mention: Mention, record: IndexedRecord) -> dict[str, Any]:
    extras = {"path": record.path, "page": mention.page, "column": mention.column}
    place = {"record": mention.record, "start": mention.start, "end": mention.end}
    return place | {key: value for key, value in extras.items() if value}


def _with_pages(place: str, mentions: Iterable[Mention]) -> str:
    pages = sorted({mention.page for mention in mentions if mention.page})
    return f"{place} (p. {', '.join(map(str, pages))})" if pages else place


def _cell(items: Sequence[str]) -> str:
    length = 0
    for count, item in enumerate(items):
        if (length := length + len(item) + 2) > MAX_CELL_LENGTH - len("and 1,000,000 more"):
            return "; ".join([*items[:count], f"and {len(items) - count:,} more"])
    return "; ".join(items)
