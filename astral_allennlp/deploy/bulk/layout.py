"""What a table of results must know of its input, and the journal does not say."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from astral_allennlp.errors import AstralError
from astral_allennlp.sources.tables import find_column
from astral_allennlp.sources.texts import TextRecord
from astral_allennlp.tagging.options import TaggingOptions

Record = dict[str, Any]
#: A table's columns are known only once all its records have been seen, so they are read again.
Records = Callable[[], Iterator[Record]]


@dataclass
class FileCount:
    """What one input file gave."""

    path: Path
    records: int = 0
    errors: int = 0


@dataclass
class Layout:
    """It is filled in as the records pass, those that an earlier run tagged too."""

    options: TaggingOptions
    #: As the user named them.
    text_columns: tuple[str, ...]
    #: The types that the tagger reports.
    labels: tuple[str, ...] = ()
    #: The place of each column of the input's tables.
    positions: dict[str, int] = field(default_factory=dict)
    files: list[FileCount] = field(default_factory=list)
    #: If no row was tagged, the result for a row of empty cells. It gives the output its columns.
    blank_record: Record = field(default_factory=dict)

    def watch(self, path: Path, records: Iterable[TextRecord]) -> Iterator[TextRecord]:
        """Passes on the records of one file."""
        self.files.append(count := FileCount(path))
        for record in records:
            if isinstance(record.content, AstralError):
                count.errors += 1
            else:
                count.records += 1
            if record.text_keys and isinstance(record.content, Mapping):
                for name in record.content:
                    self.positions.setdefault(name, len(self.positions))
            yield record

    def in_order(self, names: Iterable[str]) -> list[str]:
        """The input's columns as it had them, and then the others."""
        return sorted(names, key=lambda name: self.positions.get(name, len(self.positions)))

    def tagged_columns(self, names: Iterable[str]) -> list[str]:
        """A record's columns that were tagged side by side. Empty if it has one `text`."""
        if len(self.text_columns) < 2:
            return []
        names = list(names)
        found = [
            find_column(f"input_{each}" if each in ("entities", "error") else each, names)
            for each in self.text_columns
        ]
        return list(filter(None, found)) if all(found) else []

    def added_fields(self, names: Iterable[str]) -> list[str]:
        """What tagging adds to a record with these fields."""
        if self.tagged_columns(names):
            return ["entities"]
        extras = [name for name in ("probabilities", "n_best") if getattr(self.options, name)]
        return ["text", "words", "tags", "entities", *extras]
