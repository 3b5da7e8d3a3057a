"""Writes tagged records as Parquet, a row group at a time."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from more_itertools import constrained_batches

from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.sources.parquet import open_parquet

Record = dict[str, Any]
#: A table's columns are known only once all its records have been seen, so they are read again.
Records = Callable[[], Iterator[Record]]

_GROUP_ROWS, _GROUP_CHARACTERS = 10_000, 2_000_000


def write_parquet(
    records: Records, names: list[str], file: IO[bytes], sources: Sequence[Path], redacted: bool
) -> None:
    """`sources` are the inputs if they are all Parquet, in which case columns keep their types."""
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    originals = _OriginalColumns(sources, sum(1 for _ in records()), names, redacted)
    entities = (entity for record in records() for entity in record.get("entities", ()))
    known = {**originals.types, **result_types(any("page" in entity for entity in entities))}
    types = _inferred_types(records, [name for name in names if name not in known]) | known
    schema = pyarrow.schema([(name, types[name]) for name in names], originals.metadata)
    with ParquetWriter(file, schema) as writer:
        for group in _row_groups(records):
            copied = originals.take(len(group))
            columns = [
                copied[name] if name in copied else _column(group, name, types[name])
                for name in names
            ]
            writer.write_table(pyarrow.table(columns, schema=schema))


class _OriginalColumns:
    """The journal is JSON, which has no dates or decimals. Those columns come from the input."""

    def __init__(
        self, sources: Sequence[Path], rows: int, names: list[str], redacted: bool
    ) -> None:
        self.types: dict[str, Any] = {}
        #: pandas keeps its index and its own types here.
        self.metadata: dict[bytes, bytes] | None = None
        self._left: list[Any] = []
        schemas, source_rows = [], 0
        for path in sources:
            with open_parquet(path) as file:
                schemas.append(file.schema_arrow)
                source_rows += file.metadata.num_rows
        if schemas and source_rows == rows and all(each.equals(schemas[0]) for each in schemas):
            pandas = (schemas[0].metadata or {}).get(b"pandas")
            is_renamed = {"words", "tags", "entities"}.intersection(schemas[0].names)
            if pandas and len(schemas) == 1 and not is_renamed:
                self.metadata = {b"pandas": pandas}
            self.types = {
                field.name: field.type
                for field in schemas[0]
                if field.name in names
                and field.name not in result_types()
                and schemas[0].names.count(field.name) == 1
                # Redaction may have changed any text.
                if not (redacted and re.search("string|binary", str(field.type)))
            }
        self._batches = self._read(sources)

    def take(self, rows: int) -> dict[str, Any]:
        import pyarrow

        if not self.types:
            return {}
        while sum(map(len, self._left)) < rows:
            self._left.append(next(self._batches))
        table = pyarrow.Table.from_batches(self._left)
        self._left = table.slice(rows).to_batches()
        return {name: table[name].slice(0, rows) for name in self.types}

    def _read(self, sources: Sequence[Path]) -> Iterator[Any]:
        for path in sources:
            with open_parquet(path) as file:
                yield from file.iter_batches(1000, columns=list(self.types), use_threads=False)


def result_types(with_pages: bool = False) -> dict[str, Any]:
    """Stated, so that the schema is the same whether or not any entity was found."""
    import pyarrow

    text, whole = pyarrow.string(), pyarrow.int64()
    places = [(name, whole) for name in ("start", "end", "token_start", "token_end")]
    pages = [("page", whole)] if with_pages else []
    entity = pyarrow.struct(
        [("text", text), ("label", text), *places, ("score", pyarrow.float64()), *pages]
    )
    lists = {"words": text, "tags": text, "entities": entity}
    return {"text": text, **{name: pyarrow.list_(item) for name, item in lists.items()}}


def _inferred_types(records: Records, names: Sequence[str]) -> dict[str, Any]:
    """A field whose values have no one type, as JSON allows, becomes a column of text."""
    import pyarrow

    types = dict.fromkeys(names, pyarrow.null())
    for group in _row_groups(records) if names else ():
        for name in (name for name in names if types[name] != pyarrow.string()):
            try:
                here = pyarrow.array([record.get(name) for record in group]).type
                schemas = [pyarrow.schema([(name, each)]) for each in (types[name], here)]
                types[name] = pyarrow.unify_schemas(schemas, promote_options="permissive")[0].type
            except (pyarrow.ArrowException, OverflowError, UnicodeError):
                types[name] = pyarrow.string()
    # Parquet cannot hold an object with no keys.
    return {name: pyarrow.string() if "struct<>" in str(t) else t for name, t in types.items()}


def _column(group: Sequence[Record], name: str, type: Any) -> Any:
    import pyarrow

    values = [record.get(name) for record in group]
    if type == pyarrow.string():
        values = [v if isinstance(v, str | None) else dump_line(v).rstrip("\n") for v in values]
    try:
        return pyarrow.array(values, type)
    except UnicodeError:  # half of an emoji, which JSON can escape and UTF-8 cannot hold
        encoded = json.dumps(values, ensure_ascii=False).encode(errors="replace")
        return pyarrow.array(json.loads(encoded), type)


def _row_groups(records: Records) -> Iterator[Sequence[Record]]:
    def size(record: Record) -> int:
        return sum(len(value) for value in record.values() if isinstance(value, str))

    return constrained_batches(records(), _GROUP_CHARACTERS, _GROUP_ROWS, size, strict=False)
