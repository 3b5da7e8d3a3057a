"""Gives the columns of a Parquet input back their types, which the journal's JSON does not have.

A column is copied from the input. If redaction may have changed it, it is built from the journal
instead, and if a placeholder stands where only a number or a date can, it is left to become text.
"""

import json
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from astral_allennlp.deploy.bulk.layout import FileCount, Layout, Record
from astral_allennlp.sources.parquet import read_schema, read_tables
from astral_allennlp.sources.records import moved_aside
from astral_allennlp.sources.tables import find_column

#: A dictionary may hold values that no row uses.
_MAY_HOLD_TEXT = re.compile("string|binary|dictionary|extension")
#: Where pandas keeps its index and its own types, and a frame's `attrs`.
_PANDAS, _ATTRS = b"pandas", b"PANDAS_ATTRS"
_PANDAS_TEXT = {"pandas_type": "unicode", "numpy_type": "object", "metadata": None}


class OriginalColumns:
    def __init__(self, files: Sequence[FileCount], names: Sequence[str], layout: Layout) -> None:
        """`names` are the output's columns."""
        import pyarrow

        self._options = layout.options
        self._schemas = [
            read_schema(file.path) for file in files if file.records or not file.errors
        ]
        found: dict[str, list[Any]] = {}
        for field in (field for schema in self._schemas for field in schema):
            found.setdefault(field.name, []).append(pyarrow.schema([("", field.type)]))
        #: For each column of the output that the input has, its name there.
        self._sources = {new: old for new, old in _new_names(found, layout).items() if new in names}
        self.types: dict[str, Any] = {}
        for name, source in self._sources.items():
            with suppress(pyarrow.ArrowException):
                common = pyarrow.unify_schemas(found[source], promote_options="permissive")
                self.types[name] = common[0].type
        keeps = self._options.keeps
        self._redacted = {name for name in self.types if not keeps(self._sources[name])}
        self._rebuilt = {n for n in self._redacted if _MAY_HOLD_TEXT.search(str(self.types[n]))}
        self.types |= {name: _without_metadata(self.types[name]) for name in self._redacted}
        self._tables, self._left = self._read(files), list[Any]()

    def check_against(self, groups: Iterable[Sequence[Record]]) -> None:
        """Gives up each column whose redacted values no longer fit its type."""
        from pyarrow import ArrowException

        for group in groups if self._redacted else ():
            for name in self._redacted & self.types.keys():
                values = [record.get(name) for record in group]
                try:
                    if name in self._rebuilt:
                        _array(values, self.types[name])
                    elif _has_placeholder(values):
                        del self.types[name]
                except (ArrowException, ValueError, TypeError, OverflowError):
                    del self.types[name]

    def take(self, group: Sequence[Record]) -> dict[str, Any]:
        """The columns of the next rows, which have become these records."""
        import pyarrow

        if not self.types:
            return {}
        while sum(map(len, self._left)) < len(group):
            self._left.append(next(self._tables))
        table = pyarrow.concat_tables(self._left)
        self._left = [table.slice(len(group))]
        return {name: self._column(name, table[name][: len(group)], group) for name in self.types}

    def metadata(self, types: Mapping[str, Any]) -> dict[bytes, bytes] | None:
        """What pandas needs, for an output of these `types`. Other programs' no longer holds."""
        if not self._schemas or not (stored := self._schemas[0].pandas_metadata):
            return None
        first, columns = self._schemas[0], []
        for column in stored["columns"]:
            name = column["field_name"]
            if self._sources.get(name) == name and types[name] == first.field(name).type:
                columns.append(column)
            elif self._sources.get(name) == name and name in stored["index_columns"]:
                columns.append(column | _PANDAS_TEXT)
        present = [column["field_name"] for column in columns]
        # An index that is a range of numbers has no column.
        keeps_range = len(self._schemas) == 1 and self._options.keeps("index")
        index = [
            each
            for each in stored["index_columns"]
            if (each in present if isinstance(each, str) else keeps_range)
        ]
        kept = {"index_columns": index, "columns": columns}
        if not self._options.keeps("attrs"):
            return {_PANDAS: json.dumps(kept).encode()}
        attrs = {key: value for key, value in first.metadata.items() if key == _ATTRS}
        return {_PANDAS: json.dumps(stored | kept).encode(), **attrs}

    def _column(self, name: str, original: Any, group: Sequence[Record]) -> Any:
        import pyarrow

        if name in self._rebuilt:
            pairs = zip(group, original.is_valid().to_pylist(), strict=True)
            values = [record.get(name) if is_valid else None for record, is_valid in pairs]
            return _array(values, original.type)
        if name in self._redacted:  # a record that failed was not looked through
            rows = [row if name in record else None for row, record in enumerate(group)]
            return original.take(pyarrow.array(rows, pyarrow.int64()))
        return original

    def _read(self, files: Sequence[FileCount]) -> Iterator[Any]:
        """A row for each record. A file that is damaged gave some rows, and then one error."""
        for file in files:
            tables, left = read_tables(file.path), file.records
            while left > 0:
                table = next(tables)
                left -= len(table)
                yield self._conformed(
                    dict(zip(table.column_names, table.columns, strict=True)), len(table)
                )
            yield self._conformed({}, file.errors)

    def _conformed(self, columns: Mapping[str, Any], rows: int) -> Any:
        import pyarrow

        nulls = pyarrow.nulls(rows)
        found = {name: columns.get(self._sources[name], nulls) for name in self.types}
        return pyarrow.table({name: _cast(found[name], self.types[name]) for name in found})


def _new_names(columns: Iterable[str], layout: Layout) -> dict[str, str]:
    """For the name that each column has in a tagged record, its name in the input."""
    names = {name: name for name in columns}
    written = [*layout.added_fields(names), "error"]
    if find_column((*layout.text_columns, "text")[0], names) == "text" and "text" in written:
        written.remove("text")
    return moved_aside(names, written)


def _without_metadata(type: Any) -> Any:
    """A field inside a type may carry a comment."""
    import pyarrow

    fields = (type.field(position) for position in range(type.num_fields))
    inner = [each.remove_metadata().with_type(_without_metadata(each.type)) for each in fields]
    if pyarrow.types.is_struct(type):
        return pyarrow.struct(inner)
    if pyarrow.types.is_map(type):
        return pyarrow.map_(*inner[0].type)
    if pyarrow.types.is_large_list(type):
        return pyarrow.large_list(inner[0])
    return pyarrow.list_(inner[0], getattr(type, "list_size", -1)) if inner else type


def _cast(column: Any, type: Any) -> Any:
    import pyarrow

    return pyarrow.nulls(len(column), type) if column.type == pyarrow.null() else column.cast(type)


def _has_placeholder(value: Any) -> bool:
    """For values that were never text, and so had no bracket of their own."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(map(_has_placeholder, value))
    return isinstance(value, str) and "[" in value


def _array(values: Iterable[Any], type: Any) -> Any:
    import pyarrow

    if pyarrow.types.is_dictionary(type):
        return _array(values, type.value_type).dictionary_encode().cast(type)
    return pyarrow.array([_from_json(value, type) for value in values], type)


def _from_json(value: Any, type: Any) -> Any:
    import pyarrow

    if value is None:
        return None
    if pyarrow.types.is_struct(type):
        if list(value) != [field.name for field in type]:
            raise ValueError("a field's name was hidden")
        return {field.name: _from_json(value[field.name], field.type) for field in type}
    if pyarrow.types.is_map(type):
        return [(_from_json(k, type.key_type), _from_json(v, type.item_type)) for k, v in value]
    if isinstance(value, list):
        return [_from_json(each, type.value_type) for each in value]
    if not isinstance(value, str) or "string" in str(type):
        return value
    return b64decode(value) if "binary" in str(type) else pyarrow.scalar(value).cast(type).as_py()
