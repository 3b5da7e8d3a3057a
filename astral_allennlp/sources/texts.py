"""Streams text to be tagged, from text files, documents, JSON and tables, a record at a time."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from more_itertools import spy

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.messages import log
from astral_allennlp.sources import text_files
from astral_allennlp.sources.documents.contents import Sheet
from astral_allennlp.sources.documents.kinds import DOCUMENT_KIND_BY_SUFFIX, DOCUMENT_KINDS
from astral_allennlp.sources.documents.plain_text import sheet_text
from astral_allennlp.sources.documents.reading import Part, read_parts
from astral_allennlp.sources.json_lines import dump_line, parse_line, parse_values, read_json_lines
from astral_allennlp.sources.parquet import PARQUET_MAGIC, read_parquet, read_schema
from astral_allennlp.sources.records import Tokenise, moved_aside, read_record
from astral_allennlp.sources.tables import (
    MissingColumn,
    TableRow,
    find_column,
    read_grid,
    read_header,
    read_table,
)
from astral_allennlp.sources.text_files import FileError, decode, open_bytes, read_lines
from astral_allennlp.text.document import Document

#: How a file is read, by its suffix. Any other is read as a labelled corpus.
KIND_BY_SUFFIX = {
    **dict.fromkeys([".txt", ".md"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "table"),
    ".json": "json",
    ".parquet": "parquet",
    **DOCUMENT_KIND_BY_SUFFIX,
}
_BLOCK_LENGTH = 1_000_000


@dataclass(frozen=True)
class TextRecord:
    """One record of a file. It is split into words later, by whichever process tags it."""

    #: A record, a line of JSON that should hold one, or the reason why there is none.
    content: Mapping[str, Any] | str | AstralError
    path: str
    line: int | None = None
    #: The key of each text, if the record's shape is not to decide that.
    text_keys: tuple[str, ...] = ()
    #: For one block of a text file, how many characters of the file come before it.
    start: int = 0
    #: Whether its file is a labelled corpus, which is parsed whole before any record is given.
    from_corpus: bool = False
    #: Which message, attachment or sheet of its file it is.
    part: Mapping[str, str | int] = field(default_factory=dict)
    #: Whether each form feed in its text begins a page.
    has_pages: bool = False
    #: In a file of documents: how many of the file's bytes this record accounts for.
    file_bytes: int | None = None
    #: The columns that its file's folders stand for.
    partition: Mapping[str, Any] = field(default_factory=dict)

    @property
    def place(self) -> str:
        return name_part(self.path if self.line is None else f"{self.path}:{self.line}", self.part)

    def size(self) -> int:
        """Its share of the input, for a progress bar."""
        return self.characters() if self.file_bytes is None else self.file_bytes

    def characters(self) -> int:
        values = self.content.values() if isinstance(self.content, Mapping) else [self.content]
        return sum(len(str(value)) for value in values)

    def read(self, tokeniser: Tokenise) -> Document:
        """For a record with one text."""
        return read_record(self.parse(), tokeniser, *self.text_keys)

    def parse(self) -> Any:
        if isinstance(self.content, FileError):  # the record has the place already
            raise AstralError(self.content.cause)
        if isinstance(self.content, AstralError):
            raise self.content
        record = parse_line(self.content) if isinstance(self.content, str) else self.content
        if self.partition and isinstance(record, Mapping):
            return {**record, **{k: v for k, v in self.partition.items() if k not in record}}
        return record


@dataclass(frozen=True)
class TextOptions:
    #: The column of a table, or the key of a JSON record, that holds the text; or several.
    text_column: str | Sequence[str] | None = None
    #: Of text files and tables. JSON is always UTF-8.
    encoding: str | None = None
    #: One of `KINDS`, or the format of a corpus. The default goes by each file's suffix.
    format: str | None = None
    #: Gives a text file as blocks of whole paragraphs, so that it may be of any length.
    in_blocks: bool = False

    @property
    def text_columns(self) -> tuple[str, ...]:
        given = [self.text_column] if isinstance(self.text_column, str | int) else self.text_column
        return tuple(dict.fromkeys(map(str, filter(None, given or ()))))


def name_part(place: str, fields: Mapping[str, Any]) -> str:
    """For a message: `inbox.mbox:52, attachment 'scan.pdf'`."""
    inside = (f"{key} {quote(fields[key])}" for key in ("attachment", "sheet") if key in fields)
    return ", ".join([place, *inside])


def kind_of(path: Path, options: TextOptions) -> str:
    if options.format:
        return options.format
    if path != text_files.STANDARD_INPUT:
        return KIND_BY_SUFFIX.get(text_files.plain_suffix(path), "corpus")
    start = text_files.standard_input().peek(1).removeprefix(BOM_UTF8).lstrip()
    if start.startswith(b"{"):
        return "jsonl"
    if options.text_column and start.startswith(PARQUET_MAGIC):
        return "parquet"  # for the error, which says that it cannot come down a pipe
    return "table" if options.text_column else "text"


def column_names(path: Path, options: TextOptions) -> list[str]:
    """Of a CSV, TSV or Parquet file, which may have no rows. Any other file has none."""
    kind, wanted = kind_of(path, options), options.text_columns or ("text",)
    if kind == "table":
        return read_header(path, read_lines(path, options.encoding), wanted).columns
    return read_schema(path).names if kind == "parquet" else []


def json_records(path: Path, text_keys: tuple[str, ...] = ()) -> Iterator[TextRecord]:
    """A record for each line of JSON Lines."""
    return (
        TextRecord(line, str(path), number, text_keys) for number, line in read_json_lines(path)
    )


def _text(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    encoding, start = options.encoding, 0
    for text in _blocks(path, encoding) if options.in_blocks else [_whole_text(path, encoding)]:
        yield TextRecord({"path": str(path), "text": text}, str(path), start=start)
        start += len(text)


def _whole_text(path: Path, encoding: str | None) -> str:
    pieces, length, limit = [], 0, text_files.MAX_LINE_LENGTH
    for _, piece in decode(open_bytes(path), path, encoding):
        pieces.append(piece)
        if (length := length + len(piece)) > limit:
            cause = f"a document may have at most {limit:,} characters"
            raise FileError(path, None, f"{cause}. To tag each line apart, add --format lines")
    return "".join(pieces)


def _blocks(path: Path, encoding: str | None) -> Iterator[str]:
    """Each block ends at a blank line, or failing that at the end of a line."""
    pieces, length = [], 0
    for _, piece in decode(open_bytes(path), path, encoding):
        pieces.append(piece)
        length += len(piece)
        if length > (_BLOCK_LENGTH if piece.isspace() else 1.1 * _BLOCK_LENGTH):
            yield "".join(pieces)
            pieces, length = [], 0
    if pieces:
        yield "".join(pieces)


def _lines(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    for number, line in read_lines(path, options.encoding):
        record = {"path": str(path), "line": number, "text": line.rstrip("\r\n")}
        try:
            text_files.check_length(line)
            if line.strip():
                yield TextRecord(record, str(path), number)
        except AstralError as error:
            yield TextRecord(error, str(path), number)


def _json(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    """JSON Lines under another name, one record, or an array of them."""
    with suppress(AstralError):
        if isinstance(parse_line(next(read_json_lines(path), (0, ""))[1]), dict):
            return json_records(path, options.text_columns)
    values = [value for _, value in parse_values(path, _whole_text(path, None))]
    records = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return (
        TextRecord(dump_line(_without_envelope(record)), str(path), number, options.text_columns)
        for number, record in enumerate(records, 1)
    )


def _without_envelope(record: Any) -> Any:
    """A task of Label Studio has its text and its other fields under `data`."""
    if isinstance(record, dict) and isinstance(record.get("data"), dict) and "text" not in record:
        return {key: record[key] for key in ["id"] if key in record} | record["data"]
    return record


def _table(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    wanted = options.text_columns or ("text",)
    return _rows(path, wanted, read_table(path, read_lines(path, options.encoding), wanted))


def _parquet(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    wanted = options.text_columns or ("text",)
    return _rows(path, wanted, read_parquet(path, wanted))


def _rows(path: Path, wanted: Sequence[str], rows: Iterable[TableRow]) -> Iterator[TextRecord]:
    columns: tuple[str, ...] = ()
    try:
        for row in rows:
            columns = columns or tuple(filter(None, (find_column(n, row.cells) for n in wanted)))
            content = AstralError(row.error) if row.error else row.cells
            yield TextRecord(content, str(path), row.line, columns)
    except MissingColumn as error:
        advice = "Name the one to tag with --text-column, or if there is no header, number it."
        raise MissingColumn(path, None, f"{error.cause} {advice}") from error


def _documents(kind: str, path: Path, options: TextOptions) -> Iterator[TextRecord]:
    return (_document(path, part) for part in read_parts(path, kind, options.encoding))


def _document(path: Path, part: Part) -> TextRecord:
    found = sheet_text(part.content) if isinstance(part.content, Sheet) else part.content
    return TextRecord(
        {"path": str(path), **part.names, "text": found} if isinstance(found, str) else found,
        str(path),
        part.line,
        part=part.names,
        has_pages=part.has_pages,
        file_bytes=part.file_bytes,
    )


def _workbook(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    """A sheet with the text's column is a table. If none is named, any other is a document."""
    parts = list(read_parts(path, "xlsx", options.encoding))
    lacking: list[tuple[Sheet, MissingColumn]] = []
    uncounted = parts[0].file_bytes
    for part in parts:
        try:
            records = _sheet_records(path, part, options, names_sheet=len(parts) > 1)
        except MissingColumn as error:
            if options.text_column and isinstance(part.content, Sheet):
                lacking.append((part.content, error))
                continue
            records = [_document(path, part)]
        for record in records:
            yield replace(record, file_bytes=uncounted)
            uncounted = 0
    if len(lacking) == len(parts):
        raise lacking[0][1]
    for sheet, missing in lacking:
        log.warning("%s: sheet %s is left out, as %s", path, quote(sheet.name), missing.cause)


def _sheet_records(
    path: Path, part: Part, options: TextOptions, names_sheet: bool
) -> Iterable[TextRecord]:
    if not isinstance(part.content, Sheet):
        return [_document(path, part)]

    def named(row: TextRecord) -> TextRecord:
        if names_sheet and isinstance(row.content, Mapping) and "sheet" not in row.text_keys:
            row = replace(row, content={**part.names, **moved_aside(row.content, part.names)})
        return replace(row, part=part.names)

    wanted = options.text_columns or ("text",)
    rows = _rows(path, wanted, read_grid(path, part.content.rows, wanted))
    return map(named, spy(rows)[1])  # looking ahead raises now if there is no such column


#: The reader of each kind of file. One that cannot go on raises a `FileError`.
KINDS: dict[str, Callable[[Path, TextOptions], Iterator[TextRecord]]] = {
    "text": _text,
    "lines": _lines,
    "jsonl": lambda path, options: json_records(path, options.text_columns),
    "json": _json,
    "table": _table,
    "parquet": _parquet,
    **{kind: partial(_documents, kind) for kind in DOCUMENT_KINDS},
    "xlsx": _workbook,
}
