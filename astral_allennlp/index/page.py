"""The index as one page, which needs no other file and no network."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from astral_allennlp.analysis.report.templating import render
from astral_allennlp.index.merging.kinds import is_organisation, is_place
from astral_allennlp.index.merging.names import Name
from astral_allennlp.index.passages import find_excerpts
from astral_allennlp.index.records import IndexedRecord, Mention
from astral_allennlp.messages import progress
from astral_allennlp.tagging.redaction.mentions import is_person
from astral_allennlp.text.direction import is_right_to_left

_HEADINGS = {
    "PER": "People",
    "ORG": "Organisations",
    "LOC": "Places",
    "MISC": "Other names",
    "DATE": "Dates",
}


def render_page(names: Sequence[Name], records: Sequence[IndexedRecord]) -> str:
    labels = sorted({name.label for name in names}, key=_label_order)
    numbers = {name: number for number, name in enumerate(names)}
    name_of = {mention: numbers[name] for name in names for mention in name.mentions}
    folder = _common_folder(records)
    titles = [record.place.removeprefix(folder) for record in records]
    data = {
        "labels": [[label, _HEADINGS.get(label, label)] for label in labels],
        "names": [
            [
                name.name,
                labels.index(name.label),
                list(name.variants.items()),
                [numbers[other] for other in name.may_be],
            ]
            for name in names
        ],
        "documents": [
            None if record.error else [title, list(_passages(record, name_of))]
            for title, record in zip(titles, progress("indexing", "records", records), strict=True)
        ],
    }
    failures = [(title, r.error) for title, r in zip(titles, records, strict=True) if r.error]
    files = {record.path for record in records}
    return render(
        "index.html",
        Path(__file__).parent / "templates",
        data=data,
        source=PurePath(files.pop() if len(files) == 1 else folder).name,
        mentions=len(name_of),
        documents=len(records) - len(failures),
        failures=failures,
    )


def _passages(record: IndexedRecord, name_of: Mapping[Mention, int]) -> Iterator[list[Any]]:
    """Offsets count code points from the start of their passage."""
    for column, whole in record.texts.items():
        own = [mention for mention in record.mentions if mention.column == column]
        for origin, text, mentions in find_excerpts(whole, own):
            found = [[name_of[m], m.start - origin, m.end - origin, m.page or 0] for m in mentions]
            yield [text, found, column or "", int(not text.isascii() and is_right_to_left(text))]


def _label_order(label: str) -> tuple[bool, bool, bool, bool, str]:
    is_kind = is_person(label), is_organisation(label), is_place(label)
    return not is_kind[0], not is_kind[1], not is_kind[2], label == "DATE", label


def _common_folder(records: Sequence[IndexedRecord]) -> str:
    """What every path begins with, up to and with its last separator."""
    common = os.path.commonprefix([record.path for record in records])
    return common[: common.rfind(os.sep) + 1]
