"""Finds the header row of a column file, and what its names mean."""

import re
from itertools import islice

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.parsing.tagged import is_clear_tag, may_be_outside
from astral_allennlp.errors import quote
from astral_allennlp.sources.rows import Row, filled_width

_MAX_ROWS_ABOVE_HEADER = 30
_MEANINGS = {
    "word": re.compile(r"(word|token|form|char|character|tokentext)s?"),
    "text": re.compile(r"text"),
    "tag": re.compile(r"(gold|pred|predicted)?(ner?|bio|iob2?|entity|tag|label)(tag|label)?s?"),
    "nested": re.compile(r"(ner?)?(nested|inner)(ner?|tags?|labels?|entity|entities)?[0-9]*"),
    "compared": re.compile(r"(gold|true|pred|predicted|prediction|guess|system)\w*"),
    "sentence": re.compile(r"sid|sent(ence)?(id|idx|index|no|nr|num|number)?"),
    "document": re.compile(r"(doc|document|file|article)(id|idx|index|no|nr|num|number|name)?"),
}


def columns_meaning(meaning: str, names: list[str]) -> list[int]:
    """The columns whose name, in any case and punctuation, has one of the `_MEANINGS`."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    return [i for i, name in enumerate(plain) if _MEANINGS[meaning].fullmatch(name)]


def take_header(source: Source, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The header's cells, if there is one, and the rows below it."""
    above: list[Row] = []
    filled = (row for row in rows if row.cells and not row.text.startswith(("# ", "-DOCSTART-")))
    header = None
    for row in islice(filled, _MAX_ROWS_ABOVE_HEADER):
        if any(map(is_clear_tag, row.cells)):
            if above and _is_header(source, above[-1], row, rows):
                header = above.pop()
                source.warn(
                    header.line, "a row with no tag was taken for a header", quote(header.text)
                )
            break
        if _has_known_names(source, row.cells):
            header = row
            break
        above.append(row)
    if header is None:
        return [], rows
    for row in above:
        source.warn(row.line, "lines above the header were skipped", quote(row.text))
    return header.cells, [row for row in rows if row.line > header.line]


def _has_known_names(source: Source, cells: list[str]) -> bool:
    options = source.options.word_column, source.options.tag_column
    given = {name for name in map(str, filter(None, options)) if not name.lstrip("-").isdigit()}
    meant = sum(
        bool(columns_meaning(meaning, cells)) for meaning in _MEANINGS if meaning != "compared"
    )
    return meant > 1 or not given.isdisjoint(cells)


def _is_header(source: Source, row: Row, first: Row, rows: list[Row]) -> bool:
    """Whether `row`, above the `first` tagged row, is a header with names that we do not know."""
    if filled_width(row.cells) != filled_width(first.cells) or row.text.startswith("#"):
        return False
    column = max(i for i, cell in enumerate(first.cells) if is_clear_tag(cell))
    below = {r.cells[column] for r in rows if r.line > row.line and len(r.cells) > column}
    if may_be_outside(source, row.cells[column]):
        return False
    # Where tags are bare names, such as PERSON, a name proves nothing.
    is_name = re.fullmatch(r"[^\W\d][\w .]+", row.cells[column])
    return bool(is_name) and any(is_clear_tag(tag) and tag != "O" for tag in below)
