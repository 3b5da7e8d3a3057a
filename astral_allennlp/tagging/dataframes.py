"""Tags columns of a pandas DataFrame."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.messages import progress
from astral_allennlp.sources.records import moved_aside
from astral_allennlp.sources.tables import distinct_names
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.results import TaggedColumns

if TYPE_CHECKING:
    from pandas import DataFrame, Series

#: Tags some columns of each row.
TagRows = Callable[[Iterable[Mapping[str, Any]], Sequence[str]], Iterator[TaggedColumns]]


def with_entities(
    frame: "DataFrame", column: str | Sequence[str], tag_rows: TagRows, options: TaggingOptions
) -> "DataFrame":
    """A copy with an `entities` column. Its cells are lists of dicts, which Arrow can store."""
    import pandas

    if not isinstance(frame, pandas.DataFrame):
        raise AstralError("tag_column takes a pandas DataFrame. For other texts, use pipe.")
    table = _with_index(frame) if options.redact else frame
    names = distinct_names(list(map(str, table.columns)))
    are_several = isinstance(column, list | pandas.Index) or (
        isinstance(column, tuple) and column not in frame.columns
    )
    tagged = list(dict.fromkeys(map(str, column if are_several else [column])))
    _check_columns(tagged, names[: frame.shape[1]])
    # Redaction looks through every column.
    cells = {
        name: _cells(table.iloc[:, position])
        for position, name in enumerate(names)
        if options.redact or name in tagged
    }
    rows = (dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True))
    entities, fields = [], []
    for result in progress("tagging", "rows", tag_rows(rows, tagged), total=len(frame)):
        if are_several:
            entities.append(result.listed(["entities"]))
        else:
            entities.append([dict(vars(entity)) for entity in result.entities[tagged[0]]])
        fields.append(result.fields)

    copy, new_names = frame.copy(), names
    if options.redact:
        (header,) = tag_rows([dict.fromkeys(names)], tagged)
        (about,) = tag_rows([{"attrs": frame.attrs}], [])
        new_names = list(header.fields)
        columns = [
            _changed(table.iloc[:, position], cells[name], [row.get(new) for row in fields])
            for position, (name, new) in enumerate(zip(names, new_names, strict=True))
        ]
        copy = _rebuilt(frame, columns, dict(zip(names, new_names, strict=True)))
        copy.attrs = about.fields["attrs"]
    headings = list(moved_aside(dict.fromkeys(new_names[: frame.shape[1]]), ["entities"]))
    labels = [old if str(old) == new else new for old, new in zip(frame, headings, strict=True)]
    if options.redact or labels != list(frame.columns):
        copy.columns = labels
    copy["entities"] = pandas.Series(entities, dtype=object).to_numpy()
    return copy


def _check_columns(wanted: Sequence[str], names: Sequence[str]) -> None:
    if not wanted:
        raise AstralError("Name at least one column to tag.")
    for name in wanted:
        if name not in names:
            advice = f"{did_you_mean(name, names)} It has {', '.join(names)}."
            raise AstralError(f"The table has no column called {name}.{advice}")


def _with_index(frame: "DataFrame") -> "DataFrame":
    """The frame's columns, and then each level of its index as another."""
    import pandas

    names = ["index" if name is None else name for name in frame.index.names]
    levels = (pandas.Series(frame.index.get_level_values(i), name=n) for i, n in enumerate(names))
    flat = frame.set_axis(list(frame.columns), axis=1).reset_index(drop=True)
    return pandas.concat([flat, *levels], axis=1)


def _cells(column: "Series") -> list[Any]:
    """Every kind of missing value is None."""
    pairs = zip(column.astype(object), column.isna(), strict=True)
    return [None if is_missing else cell for cell, is_missing in pairs]


def _changed(column: "Series", old: Sequence[Any], new: Sequence[Any]) -> "Series":
    """A column keeps its type, unless a placeholder stands for a number or a date."""
    import pandas

    changes = [(was, now) for was, now in zip(old, new, strict=True) if now is not was]
    is_dictionary = any(kind in str(column.dtype) for kind in ("category", "dictionary"))
    if not changes and not is_dictionary:  # that may hold values that no row uses
        return column
    if any(isinstance(now, str) and not isinstance(was, str) for was, now in changes):
        return pandas.Series([None if each is None else str(each) for each in new])
    if not all(isinstance(now, str | bytes) for _, now in changes):
        return pandas.Series(new, dtype=object)
    if str(column.dtype) == "category" and not changes:
        return column.cat.remove_unused_categories()
    return pandas.Series(new, dtype="category" if is_dictionary else column.dtype)


def _rebuilt(
    frame: "DataFrame", columns: Sequence["Series"], new_names: Mapping[str, str]
) -> "DataFrame":
    """From the columns that `_with_index` gave."""
    import pandas

    width = frame.shape[1]
    copy = pandas.DataFrame(dict(enumerate(columns[:width])))
    if frame.index.name is None and frame.index.equals(pandas.RangeIndex(len(frame))):
        return copy.set_axis(frame.index)  # it only counts the rows
    renamed = zip(frame.index.names, list(new_names.items())[width:], strict=True)
    names = [name if old == new else new for name, (old, new) in renamed]
    if len(levels := columns[width:]) > 1:
        return copy.set_axis(pandas.MultiIndex.from_arrays(levels, names=names))
    return copy.set_axis(pandas.Index(levels[0]).rename(names[0]))
