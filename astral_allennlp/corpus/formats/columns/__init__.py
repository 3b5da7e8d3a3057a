"""A word a line: CoNLL files, and CSV or TSV as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.formats.columns.header import columns_meaning, take_header
from astral_allennlp.corpus.formats.columns.layers import nested_layers
from astral_allennlp.corpus.formats.columns.layout import ColumnLayout, find_layout
from astral_allennlp.corpus.formats.columns.rows import (
    LABEL_STUDIO_FILLER,
    WHITESPACE,
    find_separator,
    read_rows,
)
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.parsing.tagged import TaggedSentence, is_clear_tag, read_tagged
from astral_allennlp.corpus.schemes import OUTSIDE, write_tags
from astral_allennlp.errors import AstralError, quote
from astral_allennlp.sources.rows import Row, filled_width
from astral_allennlp.sources.spreadsheet import escape_formula
from astral_allennlp.text.document import Document, Sentence

_MARKER = "-DOCSTART-"
_NEW_DOCUMENT = re.compile(r"#\s*(newdoc\b|(\w+:)?doc(ument)?_id ?=)")
_SETTING = re.compile(r"# ?[\w.:]+( \w+)? = ")
# A file that is a single sentence of more words than this has probably lost its breaks.
_SUSPICIOUS_LENGTH = 500


def read(source: Source) -> Contents:
    separator = find_separator(source)
    names, rows = take_header(source, read_rows(source, separator))
    filled = [row for row in rows if row.cells and row.cells != names and not _is_marker(row)]
    # A row that starts with # may be a comment, which only the other rows can tell.
    plain = [row for row in filled if not row.text.startswith("#")]
    typical = plain or [row for row in filled if any(map(is_clear_tag, row.cells[1:]))]
    if not typical:
        return Contents([])
    layout = find_layout(source, names, typical)
    known = {row.cells[layout.tag] for row in typical if len(row.cells) > layout.tag}
    # Where a named column of ids marks the sentences, a blank row is a stray and ends none.
    blanks_break = not (layout.sentence_ids and columns_meaning("sentence", names))

    documents: list[list[TaggedSentence]] = [[]]
    sentence: TaggedSentence | None = None
    previous = [""] * layout.width
    has_ids = bool(layout.document_ids or layout.sentence_ids or layout.indices)
    for row in rows:
        if _is_blank(row, layout):
            sentence = None if blanks_break else sentence
        elif row.cells == names:
            sentence = None
        elif _is_marker(row):
            documents.append([])
            sentence = None
        elif not (row.text.startswith("#") and _is_comment(row, layout, known, sentence is None)):
            cells = _checked(source, row, layout, separator)
            if has_ids and _changes(layout.document_ids, previous, cells):
                documents.append([])
                sentence = None
            if sentence is None or has_ids and _starts_sentence(layout, previous, cells):
                documents[-1].append(sentence := TaggedSentence())
            nested = [cells[i] for i in layout.nested] if layout.nested else ()
            sentence.add(cells[layout.word], cells[layout.tag], row.line, nested)
            if has_ids:
                previous = [cell or before for cell, before in zip(cells, previous, strict=False)]

    # Label Studio writes one marker, at the top, and then a blank line between its tasks.
    is_label_studio = len(documents) == 2 and LABEL_STUDIO_FILLER in typical[0].text
    if len(documents) == 1 or is_label_studio and not documents[0]:
        documents = [[sentence] for sentence in documents[-1]]
    documents = [document for document in documents if document]
    if [len(document) for document in documents] == [1] and len(filled) > _SUSPICIOUS_LENGTH:
        source.warn(filled[0].line, "the file is one sentence: it has no blank lines or ids")
    return replace(
        read_tagged(source, documents),
        format="columns" if separator == WHITESPACE else "csv",
        word_column=layout.word + 1,
        tag_column=layout.tag + 1,
        layers=tuple(i + 1 for i in (layout.tag, *layout.nested)) if layout.nested else None,
    )


def write(documents: Sequence[Document], scheme: str) -> Iterator[str]:
    names = _tag_column_names(documents, scheme)
    if len(names) > 1:  # without a header, the layers could pass for gold and predicted tags
        yield "\t".join(["word", *names]) + "\n"
    marked = any(len(document.sentences) > 1 for document in documents)
    for document in documents:
        if marked:
            yield "\t".join([_MARKER, *[OUTSIDE] * len(names)]) + "\n\n"
        for sentence in document.sentences:
            for row in _rows(sentence, scheme, len(names)):
                if re.search(r"[\t\n\r]", "".join(row)):
                    raise AstralError(f"columns cannot hold {quote(row[0])}; write .jsonl instead")
                yield "\t".join(row) + "\n"
            yield "\n"


def write_csv(documents: Sequence[Document], scheme: str) -> Iterator[str]:
    table = io.StringIO()
    plain, quoting = csv.writer(table), csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    names = _tag_column_names(documents, scheme)
    plain.writerow(["document_id", "sentence_id", "word", *names])
    placed = ((n, s) for n, document in enumerate(documents, 1) for s in document.sentences)
    for number, (document_number, sentence) in enumerate(placed, 1):
        for word, *tags in _rows(sentence, scheme, len(names)):
            # Spaces at the edge of a cell are read as stray ones unless the cell is quoted.
            writer = plain if word == word.strip(" ") else quoting
            writer.writerow([document_number, number, escape_formula(word), *tags])
    # Without the byte-order mark, Excel does not take the file for UTF-8.
    yield "\ufeff" + table.getvalue()


def _tag_column_names(documents: Sequence[Document], scheme: str) -> list[str]:
    depth = max((len(nested_layers(each, scheme)) for each in sentences_in(documents)), default=0)
    return ["tag", *(f"nested_tag_{number}" for number in range(1, depth + 1))]


def _rows(sentence: Sentence, scheme: str, tag_columns: int) -> Iterator[tuple[str, ...]]:
    layers = [write_tags(sentence, scheme), *nested_layers(sentence, scheme)]
    layers += [[OUTSIDE] * len(sentence.words)] * (tag_columns - len(layers))
    return zip(sentence.words, *layers, strict=True)


def _is_blank(row: Row, layout: ColumnLayout) -> bool:
    """A table with an index column has a number on its blank rows too."""
    cells = row.cells
    return not cells or len(cells) == layout.width and cells[layout.word] == cells[layout.tag] == ""


def _is_marker(row: Row) -> bool:
    return _MARKER in row.cells or bool(
        row.text.lstrip("\ufeff").startswith(_MARKER) or _NEW_DOCUMENT.match(row.text)
    )


def _is_comment(row: Row, layout: ColumnLayout, known: set[str], between_sentences: bool) -> bool:
    """`#Lima B-LOC` and `# O` are words, and `#Lima` alone is a word that lacks its tag."""
    if _SETTING.match(row.text):
        return True
    fits = filled_width(row.cells) == layout.width
    if fits and (row.cells[layout.tag] in known or is_clear_tag(row.cells[layout.tag])):
        return False
    if not between_sentences:
        return row.text.startswith("# ") and len(row.text.split()) > layout.width
    return bool(re.match(r"#+( |$)", row.text) or not fits and re.search(r"\s\S", row.text))


def _checked(source: Source, row: Row, layout: ColumnLayout, separator: str) -> list[str]:
    cells, word = row.cells, layout.word
    if len(cells) > layout.width and separator != WHITESPACE and cells[word : word + 2] == ["", ""]:
        # The word is the separator itself, which its writer did not quote.
        cells = [*cells[:word], separator, *cells[word + 2 :]]
    if any("\n" in cell for cell in cells[word : word + 1]):
        raise source.error(row.line, 'a word runs over a line end; in CSV the word " is """"')
    if cells[word : word + 1] == ["#NAME?"]:
        source.warn(row.line, "a spreadsheet has replaced words with #NAME?")
    by_spaces = separator == WHITESPACE and "\t" not in row.text
    if len(cells) < layout.width or by_spaces and len(cells) > layout.width:
        cause = "a column is missing" if len(cells) < layout.width else "there is an extra column"
        raise source.error(
            row.line, f"{cause}: {quote(row.text)} has {len(cells)}, other rows {layout.width}"
        )
    if not cells[layout.tag].strip():
        raise source.error(row.line, f"the tag is missing from {quote(row.text)}")
    return cells


def _changes(columns: Sequence[int], previous: list[str], cells: list[str]) -> bool:
    return any(cells[i] not in ("", previous[i]) for i in columns)


def _starts_sentence(layout: ColumnLayout, previous: list[str], cells: list[str]) -> bool:
    counts = ((previous[i], cells[i]) for i in layout.indices)
    return _changes(layout.sentence_ids, previous, cells) or any(
        count in ("0", "1") and before.isdigit() and (before, count) != ("0", "1")
        for before, count in counts
    )
