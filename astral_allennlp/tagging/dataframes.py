"""Tags a column of a pandas DataFrame."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.messages import progress
from astral_allennlp.sources.records import moved_aside
from astral_allennlp.tagging.results import TaggedText

if TYPE_CHECKING:
    from pandas import DataFrame

Pipe = Callable[[Iterable[dict[str, Any]]], Iterator[TaggedText]]


def with_entities(frame: "DataFrame", column: str, pipe: Pipe, redacted: bool) -> "DataFrame":
    """A copy with an `entities` column. Its cells are lists of dicts, which Arrow can store."""
    if list(frame.columns).count(column) != 1:
        names = list(map(str, frame.columns))
        advice = did_you_mean(column, {*names} - {column})
        raise AstralError(
            f"The table needs one column called {column}.{advice} It has {', '.join(names)}."
        )
    present = frame[column].notna()
    texts = frame[column].astype(object).where(present, "")
    # Redaction also takes the names that it finds out of the row's other cells of text.
    others = frame.select_dtypes(["object", "string", "category"]) if redacted else frame[[]]
    rows = others.to_numpy(dtype=object).tolist()
    records = ({"text": text, "cells": row} for text, row in zip(texts, rows, strict=True))
    entities, new_texts, new_rows = [], [], []
    for result in progress("tagging", "rows", pipe(records), total=len(frame)):
        entities.append(result.to_dict()["entities"])
        new_texts.append(result.text)
        new_rows.append(result.fields["cells"])

    tagged = frame.copy()
    if redacted:
        for position, name in enumerate(others.columns):
            tagged[name] = [row[position] for row in new_rows]
        tagged[column] = [t if kept else None for t, kept in zip(new_texts, present, strict=True)]
    new_names = moved_aside({name: name for name in frame.columns}, ["entities"])
    return tagged.rename(columns={old: new for new, old in new_names.items()}).assign(
        entities=entities
    )
