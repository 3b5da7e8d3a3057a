"""Writes tagged records as Parquet, a row group at a time."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import IO, Any

from more_itertools import constrained_batches

from astral_allennlp.deploy.bulk.layout import Layout, Record, Records
from astral_allennlp.deploy.bulk.parquet_columns import OriginalColumns
from astral_allennlp.sources.json_lines import dump_line

_GROUP_ROWS, _GROUP_CHARACTERS = 10_000, 2_000_000
#: Arrow refuses to store a type that is nested much deeper.
_MAX_TYPE_DEPTH = 30


def write_parquet(records: Records, file: IO[bytes], layout: Layout, from_parquet: bool) -> None:
    """If all the input is Parquet, its columns keep their values and their types."""
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    tagged = dict.fromkeys(layout.blank_record)
    failed: dict[str, None] = {}
    entity_keys = {"column"} if len(layout.text_columns) > 1 else set()
    for record in records():
        (failed if "error" in record else tagged).update(dict.fromkeys(record))
        entity_keys.update(*record.get("entities", ()))
    added = layout.added_fields(tagged)
    names = layout.in_order({**tagged, **dict.fromkeys(added), **failed})
    originals = OriginalColumns(layout.files if from_parquet else (), names, layout)
    originals.check_against(_row_groups(records))
    stated = {name: type for name, type in result_types(entity_keys).items() if name in added}
    known = stated | originals.types
    types = _inferred_types(records, [name for name in names if name not in known]) | known
    schema = pyarrow.schema([(name, types[name]) for name in names], originals.metadata(types))
    with ParquetWriter(file, schema) as writer:
        for group in _row_groups(records):
            copied = originals.take(group)
            columns = [
                copied[name] if name in copied else _column(group, name, types[name])
                for name in names
            ]
            writer.write_table(pyarrow.table(columns, schema=schema))


def result_types(entity_keys: Collection[str] = ()) -> dict[str, Any]:
    """Stated, so that the schema is the same whether or not any entity was found."""
    import pyarrow

    text, whole = pyarrow.string(), pyarrow.int64()
    places = [(name, whole) for name in ("start", "end", "token_start", "token_end")]
    extras = [each for each in (("column", text), ("page", whole)) if each[0] in entity_keys]
    entity = pyarrow.struct(
        [("text", text), ("label", text), *places, ("score", pyarrow.float64()), *extras]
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
    return {name: t if _can_be_stored(t) else pyarrow.string() for name, t in types.items()}


def _can_be_stored(type: Any, depth: int = 0) -> bool:
    """Parquet cannot hold an object with no keys."""
    if depth > _MAX_TYPE_DEPTH or str(type) == "struct<>":
        return False
    return all(_can_be_stored(type.field(i).type, depth + 1) for i in range(type.num_fields))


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
