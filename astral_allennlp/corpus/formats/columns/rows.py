"""Cuts the lines of a column file into cells, whatever separates and quotes them."""

import re
from statistics import multimode

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.parsing.tagged import normalise_tag
from astral_allennlp.sources.rows import Row, filled_width, split_rows
from astral_allennlp.sources.spreadsheet import find_escaped

#: A line holds one word, so a file with anything near this is not a column file.
MAX_LINE_LENGTH = 100_000
#: Stands for tabs, or for runs of spaces on a line that has no tab.
WHITESPACE = " "
#: What Label Studio's CoNLL export puts between a word and its tag, whose type may hold spaces.
LABEL_STUDIO_FILLER = " -X- _ "

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def find_separator(source: Source) -> str:
    """The separator that leaves a tag in a cell of its own on the most lines."""
    sample = [text[:1000] for text in source.first_lines]

    def fit(separator: str) -> tuple[int, int]:
        rows = [_split(t) if separator == WHITESPACE else t.split(separator) for t in sample]
        rows = [cells for cells in rows if len(cells) > 1]
        cells = ([cell.strip(' "') for cell in cells] for cells in rows)
        tagged = sum(any(normalise_tag(cell) or cell.isdigit() for cell in row) for row in cells)
        return tagged, len(rows)

    return max([",", ";", "|", WHITESPACE], key=fit)


def read_rows(source: Source, separator: str) -> list[Row]:
    for number, text in source.lines:
        if len(text) > MAX_LINE_LENGTH:
            raise source.error(
                number, f"the line has over {MAX_LINE_LENGTH:,} characters; expected a word a line"
            )
    if separator != WHITESPACE:
        rows = _unescape_formulas(_read_delimited(source, separator))
    else:
        rows = _unquote(_close_gaps([Row(n, text, _split(text)) for n, text in source.lines]))
    # A comment is recognised by its first character, before which a spreadsheet may put a quote.
    return [
        row._replace(text=row.text[1:]) if row.text[:2] == '"#' and row.cells[0][0] == "#" else row
        for row in rows
    ]


def usual_width(rows: list[Row]) -> int:
    """How many cells most rows have, not counting empty ones at the end."""
    return max(multimode(filled_width(row.cells) for row in rows))


def _split(text: str) -> list[str]:
    if "\t" in text:
        return _trim(text.split("\t"))
    if not text.strip():
        return []
    if LABEL_STUDIO_FILLER in text:
        word, _, tag = text.rpartition(LABEL_STUDIO_FILLER)
        return [word.strip(" "), *LABEL_STUDIO_FILLER.split(), tag.strip(" ")]
    # Not `str.split`, which would lose a token that is U+3000 or U+00A0.
    cells = [cell for cell in text.split(" ") if cell]
    return ["", *cells] if len(cells) == 1 and text[0] == " " else cells


def _trim(cells: list[str], quoted_in: str = "") -> list[str]:
    """Removes stray spaces around each cell, unless the cell stands in quotes in that CSV line."""
    if not "".join(cells).strip():
        return []
    if '" ' in quoted_in or ' "' in quoted_in:
        quoted = {inside.replace('""', '"') for inside in _QUOTED.findall(quoted_in)}
        return [cell if cell in quoted else cell.strip(" ") or cell for cell in cells]
    return [cell.strip(" ") or cell for cell in cells]


def _read_delimited(source: Source, separator: str) -> list[Row]:
    lines = ((number, f"{text}\n") for number, text in source.lines)
    rows = list(split_rows(lines, separator, skip_spaces=True))
    if faulty := next((row for row in rows if row.error), None):
        raise source.error(faulty.line, f'{faulty.error}; in CSV the word " is """"')
    return [row._replace(cells=_trim(row.cells, quoted_in=row.text)) for row in rows]


def _close_gaps(rows: list[Row]) -> list[Row]:
    """Where people press Tab twice to line columns up, a run of tabs is one separator."""
    tabbed = [row.cells for row in rows if "\t" in row.text and row.cells]
    if len({filled_width(cells) for cells in tabbed}) < 2:
        return rows
    if len({sum(map(bool, cells[1:])) for cells in tabbed}) > 1:
        return rows
    return [row._replace(cells=row.cells[:1] + list(filter(None, row.cells[1:]))) for row in rows]


def _unquote(rows: list[Row]) -> list[Row]:
    """Undoes a spreadsheet's quoting. In a plain file a quotation mark is only a token."""
    inside = {}
    for row in rows:
        for cell in row.cells if '"' in row.text and not row.text.startswith("# ") else ():
            if found := _QUOTED.fullmatch(cell):
                inside[cell] = found[1].replace('""', '"')
            elif cell.startswith('"'):
                return rows
    if not any(re.search('[",; ]', text) or normalise_tag(text) for text in inside.values()):
        return rows
    return [row._replace(cells=_trim([inside.get(c, c) for c in row.cells])) for row in rows]


def _unescape_formulas(rows: list[Row]) -> list[Row]:
    escaped = find_escaped(cell for row in rows for cell in row.cells)
    if not escaped:
        return rows
    return [row._replace(cells=[c[1:] if c in escaped else c for c in row.cells]) for row in rows]
