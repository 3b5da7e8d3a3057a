"""The records of a Parquet file, with the label names that Hugging Face stores in its metadata."""

import json
from typing import Any

from astral_allennlp.corpus.parsing.source import MAX_BYTES, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.sources.parquet import PARQUET_MAGIC, open_parquet, read_parquet


def matches(source: Source) -> bool:
    return source.head.startswith(PARQUET_MAGIC) and source.content.endswith(PARQUET_MAGIC)


def read_records(source: Source) -> list[FileRecord]:
    source.by_record = True
    with open_parquet(source.path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > MAX_BYTES:
            raise source.error(None, "it unpacks to over 1 GiB; divide it into several files")
        metadata = file.schema_arrow.metadata or {}
    rows = [row.cells for row in read_parquet(source.path)]
    # The `labels` option overrules the file's own names.
    names = {} if source.options.labels else _label_names(metadata.get(b"huggingface", b""))
    for row in rows:
        for column in names.keys() & row.keys():
            row[column] = _named(row[column], names[column])
    return [FileRecord(number, row) for number, row in enumerate(rows, 1)]


def _label_names(metadata: bytes) -> dict[str, list[str]]:
    """The names of each column that holds lists of `ClassLabel`s."""
    try:
        features = dict(json.loads(metadata)["info"]["features"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    names = {}
    for column, outer in features.items():
        # `datasets` writes a list's type as {"feature": …}, or in older releases as […].
        feature = outer
        while isinstance(feature, dict) and "feature" in feature or isinstance(feature, list):
            feature = feature["feature"] if isinstance(feature, dict) else next(iter(feature), None)
        own = feature.get("names") if isinstance(feature, dict) else None
        if feature is not outer and isinstance(own, list):
            names[column] = own
    return names


def _named(value: Any, names: list[str]) -> Any:
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    if value == -1:  # what a `ClassLabel` holds where the label is withheld
        return UNKNOWN
    return names[value] if type(value) is int and 0 <= value < len(names) else value
