"""WebAnno TSV 3, as INCEpTION exports it: a token a row, and a column for each layer's feature."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from astral_allennlp.corpus.parsing.character_spans import align
from astral_allennlp.corpus.parsing.offsets import UTF16, AnnotatedText
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Span

# sentence-token, an optional .sub-token, start-end, and the other cells
_ROW = re.compile(r"([0-9]+)-[0-9]+(\.[0-9]+)?\t([0-9]{1,18})-([0-9]{1,18})\t(.*)")
# One of a cell's stacked annotations. A span of several tokens has the same [number] on each.
_ANNOTATION = re.compile(r"((?:\\.|[^|\[\\])+)(?:\[([0-9]+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_GRAMMAR_LAYERS = {"POS", "Lemma", "MorphologicalFeatures", "Chunk", "Stem", "SurfaceForm"}
_LABEL_FEATURE = re.compile(r"value|label|type|tag|class|categor", re.IGNORECASE)
# The file does not hold the text between tokens, so each gap is filled with whitespace.
_MAX_GAP = 100


class _Column(NamedTuple):
    #: Counted from 1, over all the cells of a row.
    number: int
    layer: str
    #: Empty for a layer that has no features.
    feature: str

    def __str__(self) -> str:
        return f"{self.layer}.{self.feature}".rstrip(".")


def matches(source: Source) -> bool:
    return any(line.startswith("#FORMAT=WebAnno TSV 3") for line in source.first_lines[:1])


def read(source: Source) -> Contents:
    rows = []
    for number, line in source.lines:
        if found := _ROW.fullmatch(line):
            rows.append((number, found))
        elif line.strip() and not line.startswith("#"):
            cause = f"{quote(line)} is not a token's row, such as '1-1\\t0-3\\tAna\\tPER'"
            raise source.error(number, cause)
    column = _choose_column(source)

    pieces: list[str] = []
    words: list[tuple[int, int]] = []
    sentence_starts = []
    spans: dict[object, Span] = {}
    sentence, word, word_start, word_end = None, "", 0, 0  # these offsets are the file's own
    for number, row in rows:
        start, end, cells = int(row[3]), int(row[4]), row[5].split("\t")
        if row[2]:
            part = AnnotatedText(number, word, [Span(start - word_start, end - word_start, "")])
            (inside,) = UTF16.locate(part)
            if inside is None or not words:
                raise source.error(number, "the sub-token does not lie in the token above it")
            extent = words[-1][0] + inside.start, words[-1][0] + inside.end
        else:
            sentence_starts += [len(words)] if row[1] != sentence else []
            gap = min(start - word_end if start >= word_end else 1, _MAX_GAP)
            position = (words[-1][1] if words else 0) + gap
            filler = " " if row[1] == sentence else "\n"
            sentence, word, word_start, word_end = row[1], _unescaped(cells[0]), start, end
            pieces += [filler * gap, word]
            words.append(extent := (position, position + len(word)))
        for label, span_id in _annotations(source, number, cells, column) if column else ():
            if label == UNKNOWN and (span_id, label) not in spans:
                source.warn(number, "spans with no label were read as unknown")
            key = (span_id, label) if span_id else len(spans)
            known = spans.get(key, Span(*extent, label))
            spans[key] = Span(min(known.start, extent[0]), max(known.end, extent[1]), label)
    if not words:
        return Contents([])
    document = align(source, rows[0][0], "".join(pieces), [*spans.values()], words, sentence_starts)
    return Contents([document], word_column=3, tag_column=column.number if column else None)


def _annotations(
    source: Source, line: int, cells: list[str], column: _Column
) -> Iterator[tuple[str, str]]:
    """The label and the number of each annotation in the row's cell. The number may be empty."""
    if len(cells) < column.number - 2:
        raise source.error(line, f"column {column.number}, of {quote(str(column))}, is missing")
    for value, span_id in _ANNOTATION.findall(cells[column.number - 3].strip()):
        if value == "*":  # a span whose feature has no value, or whose layer has no feature
            yield UNKNOWN if column.feature else column.layer, span_id
        elif value != "_":
            yield _unescaped(value).strip() or UNKNOWN, span_id


def _unescaped(cell: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell)


def _choose_column(source: Source) -> _Column | None:
    """The column of labels. A document in which nothing is marked is exported without one."""
    columns: list[_Column] = []
    for _, line in source.lines:
        if line.startswith("#T_SP="):
            type_name, *features = line.removeprefix("#T_SP=").strip().rstrip("|").split("|")
            for feature in features or [""]:
                columns.append(_Column(len(columns) + 4, type_name.rpartition(".")[2], feature))
    # The built-in layer comes first, then features that are named like a label.
    columns.sort(key=lambda c: (c.layer != "NamedEntity", not _LABEL_FEATURE.search(c.feature)))

    if given := source.options.tag_column:
        for column in columns:
            names = str(column.number), str(column), column.layer, column.feature
            if str(given).lower() in map(str.lower, names):
                return column
        known = ", ".join(map(str, columns))
        raise source.error(
            None, f"there is no span layer or feature {quote(given)}; it has {known}"
        )
    candidates = [column for column in columns if column.layer not in _GRAMMAR_LAYERS]
    if not candidates:
        cause = "its header declares no span layer of entities (#T_SP=), so it has none marked"
        source.warn(1, cause)
        return None
    chosen = candidates[0]
    rivals = [column for column in candidates[1:] if column.feature != "identifier"]
    if rivals:
        source.warn_of_rival(1, chosen, "labels", " or ".join(map(str, rivals[:5])))
    return chosen
