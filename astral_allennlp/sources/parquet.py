"""Streams the rows of a Parquet file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from astral_allennlp.files import has_gzip_suffix
from astral_allennlp.sources.tables import TableRow, check_columns, distinct_names
from astral_allennlp.sources.text_files import GZIP_ERRORS, FileError, open_bytes

#: A Parquet file begins and ends with these bytes.
PARQUET_MAGIC = b"PAR1"
_ROWS_AT_ONCE = 1000


def read_parquet(path: Path, required: Sequence[str] = ()) -> Iterator[TableRow]:
    names = read_schema(path).names
    check_columns(path, required, names)
    tables = (zip(*map(_values, table.columns), strict=True) for table in read_tables(path))
    for number, cells in enumerate((row for rows in tables for row in rows), 1):
        yield TableRow(number, dict(zip(names, cells, strict=True)))


def read_schema(path: Path) -> Any:
    """Its columns' names are distinct."""
    import pyarrow

    with open_parquet(path) as file:
        stored = file.schema_arrow
    return pyarrow.schema(
        zip(distinct_names(stored.names), stored.types, strict=True), stored.metadata
    )


def read_tables(path: Path) -> Iterator[Any]:
    """Arrow tables of a few rows each, with the names of `read_schema`."""
    from pyarrow import ArrowException, Table

    with open_parquet(path) as file:
        names = distinct_names(file.schema_arrow.names)
        try:
            for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                batch.validate(full=True)
                yield Table.from_batches([batch]).rename_columns(names)
        except (ArrowException, OSError, ValueError) as error:
            raise FileError(path, None, f"the Parquet file is damaged: {error}") from error


def open_parquet(path: Path) -> Any:
    """A `pyarrow.parquet.ParquetFile` that reads a page at a time, however large its row groups."""
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    if not path.is_file():
        raise FileError(path, None, "Parquet can be read only from a file, and not from a pipe")
    source = open_bytes(path) if has_gzip_suffix(path) else path
    try:
        return ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
    except (ArrowException, OSError, ValueError, *GZIP_ERRORS) as error:
        raise FileError(path, None, f"it is not a whole Parquet file: {error}") from error


def _values(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):
        return list(map(_value, column))


def _value(scalar: Any) -> Any:
    """A time that Python cannot hold, such as one past the year 9999, becomes text."""
    import pyarrow

    try:
        return scalar.as_py()
    except (OverflowError, ValueError):
        if isinstance(scalar, pyarrow.StructScalar):
            return {name: _value(each) for name, each in scalar.items()}
        if isinstance(scalar, pyarrow.MapScalar):
            return list(zip(*map(_values, scalar.values.flatten()), strict=True))
        if isinstance(scalar, pyarrow.ListScalar):
            return _values(scalar.values)
        return scalar.cast(pyarrow.string()).as_py()
