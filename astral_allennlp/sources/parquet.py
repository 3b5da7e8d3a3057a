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


def read_parquet(path: Path, required: Sequence[str] = ()) -> Iterator[TableRow]:
    from pyarrow import ArrowException, Table

    with open_parquet(path) as file:
        names = distinct_names(file.schema_arrow.names)
        check_columns(path, required, names)
        batches = file.iter_batches(_ROWS_AT_ONCE, use_threads=False)
        try:
            tables = (Table.from_batches([batch]).rename_columns(names) for batch in batches)
            rows = (row for table in tables for row in table.to_pylist())
            yield from (TableRow(number, cells) for number, cells in enumerate(rows, 1))
        except (ArrowException, OSError, ValueError, OverflowError) as error:
            raise FileError(path, None, f"the Parquet file is damaged: {error}") from error
