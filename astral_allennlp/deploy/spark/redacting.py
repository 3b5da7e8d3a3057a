"""What an executor does to redact one Arrow batch of rows. Each column must keep its type."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from astral_allennlp.deploy.spark.batches import failure, result_type
from astral_allennlp.errors import AstralError
from astral_allennlp.sources.records import TextColumns, read_columns
from astral_allennlp.tagging.batching import read_ahead
from astral_allennlp.tagging.streaming import read_and_tag
from astral_allennlp.tagging.tagger import Tagger

if TYPE_CHECKING:
    from pyarrow import Array, DataType


def redact_rows(tagger: Tagger, rows: "Array", column: str, keep_errors: bool) -> "Array":
    """For each of `rows`, a struct, its `cells` and the entities in `column`, or an error."""
    import pyarrow

    names = [field.name for field in rows.type]

    def read(cells: Mapping[str, Any] | None) -> TextColumns:
        if cells is None:
            raise AstralError("a value is not valid UTF-8, or is out of range")
        return read_columns(cells, tagger.tokeniser, [column])

    results: list[dict[str, Any]] = []
    for batch in read_ahead(map(_cells, rows), lambda cells: len(str(cells))):
        for cells, outcome in zip(batch, read_and_tag(tagger, read, batch), strict=True):
            if isinstance(outcome, AstralError):
                results.append(failure(tagger.discreet(outcome), "A row", keep_errors))
                continue
            _check_names(names, outcome.fields)
            entities: Any = outcome.entities
            redacted = _fitted(cells, outcome.fields, rows.type, is_row=True)
            results.append({"entities": list(map(vars, entities[column])), "cells": redacted})
    return pyarrow.array(results, pyarrow.struct([*result_type(), ("cells", rows.type)]))


def _cells(row: Any) -> dict[str, Any] | None:
    try:
        return row.as_py()
    except (ValueError, OverflowError):
        return None


def _check_names(names: Sequence[str], redacted: Mapping[str, Any]) -> None:
    if redacted.keys() - names:
        raise AstralError(
            "A column's own name is a person's name or a detail, and a DataFrame's schema cannot "
            "change as it is read. Rename that column, or name it in keep."
        )


def _fitted(old: Any, new: Any, type: "DataType", is_row: bool = False) -> Any:
    """The redacted value, with null for each number or date that became a placeholder."""
    from pyarrow import types

    if new is None or new is old:
        return new
    if types.is_struct(type):
        # A row may have lost a column such as `tokens`. A struct's keys may have been hidden.
        values = map(new.get, old) if is_row else new.values()
        parts = zip(type, old.values(), values, strict=True)
        return {field.name: _fitted(was, now, field.type) for field, was, now in parts}
    if types.is_map(type):
        entries: dict[Any, Any] = {}
        for number, (was, now) in enumerate(zip(old, new, strict=True), 1):
            if (key := _fitted(was[0], now[0], type.key_type)) is not None:
                is_taken = key in entries and isinstance(key, str)
                value = _fitted(was[1], now[1], type.item_type)
                entries[f"{key} {number}" if is_taken else key] = value
        return list(entries.items())
    if isinstance(old, list):
        return [_fitted(was, now, type.value_type) for was, now in zip(old, new, strict=True)]
    return new if isinstance(old, str | bytes) else None
