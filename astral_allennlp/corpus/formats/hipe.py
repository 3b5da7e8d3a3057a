"""The TSV of the HIPE shared tasks: a header, comments for each document, and flags in `MISC`."""

import re
from dataclasses import replace

from astral_allennlp.corpus.formats.columns.layout import given_column
from astral_allennlp.corpus.formats.columns.rows import find_separator, read_rows
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.parsing.tagged import TaggedSentence, normalise_tag, read_tagged
from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.errors import quote
from astral_allennlp.sources.rows import Row

_HEADER = re.compile(r"(?=.*\bTOKEN\b)(?!#).*\bNE[-_ ](COARSE|FINE)", re.IGNORECASE)
_NEW_DOCUMENT = re.compile(r"#\s*(\w+:)?document_id\b")


def matches(source: Source) -> bool:
    return any(map(_HEADER.match, source.first_lines[:5]))


def read(source: Source) -> Contents:
    rows = read_rows(source, find_separator(source))
    header = next((row for row in rows if _HEADER.match(row.text)), None)
    if header is None:
        raise source.error(None, "there is no header that has TOKEN and NE-COARSE-LIT")
    names = [re.sub("[_ ]", "-", name.upper()) for name in header.cells]
    layers = sorted(name for name in names if name.startswith(("NE-COARSE", "NE-FINE")))
    if "TOKEN" not in names or not layers:
        raise source.error(header.line, "the header's columns are not separated as the rows' are")
    given = given_column(source, source.options.tag_column, header.cells, len(names))
    word_column = names.index("TOKEN")
    tag_column = names.index(layers[0]) if given is None else given  # NE-COARSE-LIT sorts first
    if given is None:
        source.note(f"{layers[0]} was read; the `tag_column` option (--tag-column) names another")
    nested = names.index("NE-NESTED") if "NE-NESTED" in names and given is None else None

    documents: list[list[TaggedSentence]] = [[]]
    is_open = has_ended = False
    for row in rows:
        if _NEW_DOCUMENT.match(row.text):
            documents.append([])
        if not row.cells or _HEADER.match(row.text) or _NEW_DOCUMENT.match(row.text):
            is_open = False
        elif row.line < header.line and not row.text.startswith("#"):
            source.warn(row.line, "lines above the header were skipped", quote(row.text))
        elif not _is_comment(row, tag_column):
            if len(row.cells) <= max(word_column, tag_column, nested or 0):
                raise source.error(row.line, f"a column is missing from {quote(row.text)}")
            # `_` means that the column was not annotated, or that a test set's labels are masked.
            tag = UNKNOWN if row.cells[tag_column] == "_" else row.cells[tag_column]
            # The sentences were split by a program, at times in the middle of a name.
            if not is_open or has_ended and not tag.startswith("I-"):
                documents[-1].append(TaggedSentence())
            # Nested entities have fine types, such as loc.adm.town, and the outer ones coarse.
            inner = [row.cells[nested].partition(".")[0]] if nested is not None else []
            documents[-1][-1].add(row.cells[word_column], tag, row.line, inner)
            is_open, has_ended = True, "endofsentence" in row.text.lower()
    if len(documents) == 1:
        documents = [[sentence] for sentence in documents[0]]
    contents = read_tagged(source, [document for document in documents if document])
    return replace(contents, word_column=word_column + 1, tag_column=tag_column + 1)


def _is_comment(row: Row, tag_column: int) -> bool:
    """A row that starts with `#` is a token if it has a tag."""
    tag = row.cells[tag_column] if len(row.cells) > tag_column else ""
    return row.text.startswith("#") and not (normalise_tag(tag) or tag == "_")
