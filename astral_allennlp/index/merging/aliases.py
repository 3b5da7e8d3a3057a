"""The table with which a user joins names, or parts them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from astral_allennlp.errors import quote
from astral_allennlp.index.merging.forms import plain_spelling
from astral_allennlp.messages import log
from astral_allennlp.sources.tables import MissingColumn, find_column, read_table
from astral_allennlp.sources.text_files import FileError, read_lines

_COLUMNS = "variant", "name", "label", "path"


@dataclass(frozen=True)
class Alias:
    """Says that whatever is spelt `variant` is a mention of `name`."""

    variant: str
    name: str
    #: If given, the row is only about mentions of this type, or in this file.
    label: str = ""
    path: str = ""
    #: Where the row is, as `file:line`.
    place: str = ""

    def applies_to(self, label: str, path: str) -> bool:
        is_in_file = not self.path or _ends_with(path, self.path)
        return is_in_file and self.label.casefold() in ("", label.casefold())


class Aliases:
    def __init__(self, rows: Iterable[Alias] = ()) -> None:
        self.rows = list(rows)
        self._used: set[Alias] = set()
        self._by_spelling: dict[str, list[Alias]] = defaultdict(list)
        narrowest_first = sorted(self.rows, key=lambda row: (not row.path, not row.label))
        # Each name is also a variant of itself.
        names = dict.fromkeys(Alias(row.name, row.name, row.label) for row in self.rows)
        for row in [*narrowest_first, *names]:
            self._by_spelling[plain_spelling(row.variant)].append(row)

    def find(self, spellings: Iterable[str], label: str, path: str) -> Alias | None:
        """The row for the first of a mention's `spellings` that has one."""
        for spelling in spellings if self.rows else ():
            for row in self._by_spelling.get(plain_spelling(spelling), ()):
                if row.applies_to(label, path):
                    self._used.add(row)
                    return row
        return None

    def warn_of_unused(self) -> None:
        if unused := [row for row in self.rows if row not in self._used]:
            more = f" Rows that match nothing: {len(unused):,}." * (len(unused) > 1)
            log.warning(f"{unused[0].place}: no mention matches {quote(unused[0].variant)}.{more}")


def read_aliases(path: Path, encoding: str | None = None) -> Aliases:
    """From a table with the columns `variant` and `name`, and perhaps `label` and `path`."""
    rows: dict[tuple[str, str, str], tuple[int, Alias]] = {}
    names: dict[str, str] = {}
    for line, (variant, name, label, file) in _read_cells(path, encoding):
        if not variant:
            raise FileError(path, line, f"the row gives no variant for {quote(name)}")
        name = names.setdefault(plain_spelling(name or variant), name or variant)
        row = Alias(variant, name, label, file, f"{path}:{line}")
        key = plain_spelling(variant), label.casefold(), file
        first_line, first = rows.setdefault(key, (line, row))
        if first.name != name:
            cause = f"line {first_line} gives {quote(variant)} the name {quote(first.name)}"
            raise FileError(path, line, f"{cause}. To tell two apart, give each row a `path`")
    for (variant, label, file), (line, row) in rows.items():
        if names.get(variant, row.name) != row.name and not label and not file:
            cause = f"{quote(row.variant)} is a variant here, and a name in another row"
            raise FileError(path, line, f"{cause}. Give both rows the name {quote(row.name)}")
    return Aliases(row for _, row in rows.values())


def _read_cells(path: Path, encoding: str | None) -> Iterable[tuple[int, list[str]]]:
    try:
        for row in read_table(path, read_lines(path, encoding), _COLUMNS[:2]):
            if row.error:
                raise FileError(path, row.line, row.error)
            columns = (find_column(name, row.cells) for name in _COLUMNS)
            cells = [" ".join(row.cells[column].split()) if column else "" for column in columns]
            if any(cells[:2]) and [cell.lower() for cell in cells[:2]] != list(_COLUMNS[:2]):
                yield row.line, cells
    except MissingColumn as error:
        raise FileError(path, None, f"{error.cause} Begin it with `variant,name`.") from error


def _ends_with(path: str, ending: str) -> bool:
    parts = PurePath(ending.replace("\\", "/")).parts
    return PurePath(path).parts[-len(parts) :] == parts
