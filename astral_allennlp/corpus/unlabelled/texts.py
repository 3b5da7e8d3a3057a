"""Streams text to be tagged, from text files, JSON Lines, tables and labelled corpora."""

import io
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from more_itertools import peekable

from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.records import TEXT_KEYS, Tokenise, read_record
from astral_allennlp.errors import AstralError
from astral_allennlp.sources.json_lines import (
    MAX_LINE_LENGTH,
    check_line,
    dump_line,
    open_bytes,
    open_lines,
    parse_line,
    standard_input,
)
from astral_allennlp.sources.tables import (
    MissingColumn,
    TableRow,
    csv_rows,
    find_column,
    parquet_rows,
    plain_suffix,
)
from astral_allennlp.text.document import Document

STANDARD_INPUT = Path("-")
#: How a file is read, by its suffix. Any other is read as a labelled corpus.
KIND_BY_SUFFIX = {
    **dict.fromkeys([".txt", ".md"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "table"),
    ".json": "json",
    ".parquet": "parquet",
}
_SAMPLE_LENGTH = 20_000
_BLOCK_LENGTH = 1_000_000
_ENCODING_ADVICE = "save it as UTF-8, or name its encoding, as in --encoding cp1252 or utf-16"
# A zero, or a byte that did not decode.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_ENTITY_TAG = re.compile(r'[\s,;]"?[BISU]-\w')
_ANY_TAG = re.compile(r'[\s,;]"?(O"?([\s,;]|$)|[BIESLUM]-\w)|^#|^-DOCSTART-')


@dataclass(frozen=True)
class TextRecord:
    """One record of a file. It is split into words later, by whichever process tags it."""

    #: A record, a line of JSON that should hold one, or the reason why there is none.
    content: Mapping[str, Any] | str | AstralError
    path: str
    line: int | None = None
    #: The key of the text, if the record's shape is not to decide that.
    text_key: str | None = None
    #: For one block of a text file, how many characters of the file come before it.
    start: int = 0
    #: Whether its file is a labelled corpus, which is parsed whole before any record is given.
    from_corpus: bool = False

    @property
    def place(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"

    def characters(self) -> int:
        values = self.content.values() if isinstance(self.content, Mapping) else [self.content]
        return sum(len(str(value)) for value in values)

    def read(self, tokeniser: Tokenise) -> Document:
        if isinstance(self.content, AstralError):
            raise self.content
        record = parse_line(self.content) if isinstance(self.content, str) else self.content
        return read_record(record, tokeniser, self.text_key)


@dataclass(frozen=True)
class TextOptions:
    #: The column of a table, or the key of a JSON record, that holds the text.
    text_column: str | None = None
    #: Of text files and tables. JSON is always UTF-8.
    encoding: str | None = None
    #: One of `KINDS`, or the format of a corpus. The default goes by each file's suffix.
    format: str | None = None
    #: Gives a text file as blocks of whole paragraphs, so that it may be of any length.
    in_blocks: bool = False


def read_texts(files: Iterable[Path], options: TextOptions) -> Iterator[TextRecord]:
    """A file that cannot be read, or read to its end, gives a record that says why."""
    for path in files:
        try:
            yield from KINDS.get(kind_of(path, options), _corpus)(path, options)
        except AstralError as error:
            cause = str(error).removeprefix(f"{path}: ")
            yield TextRecord(type(error)(cause), str(path))
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            yield TextRecord(AstralError(f"it cannot be read: {cause}"), str(path))


def kind_of(path: Path, options: TextOptions) -> str:
    if options.format:
        return options.format
    if path != STANDARD_INPUT:
        return KIND_BY_SUFFIX.get(plain_suffix(path), "corpus")
    start = standard_input().peek(1).removeprefix(BOM_UTF8).lstrip()
    if start.startswith(b"{"):
        return "jsonl"
    return "table" if options.text_column else "text"


def json_records(
    path: str, lines: Iterable[tuple[int, str]], text_key: str | None = None
) -> Iterator[TextRecord]:
    return (TextRecord(line, path, number, text_key) for number, line in lines)


def _text(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    read = _read_blocks if options.in_blocks else lambda *given: [_read_whole(*given)]
    blocks = peekable(read(path, options.encoding))
    # Corpora are often saved as .txt, and their tags are no part of their text.
    if not options.format and _is_column_file(blocks.peek("")) and path.is_file():
        yield from _corpus(path, options)
        return
    start = 0
    for text in blocks:
        yield TextRecord({"path": str(path), "text": text}, str(path), start=start)
        start += len(text)


def _lines(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    with open_lines(str(path), options.encoding) as lines:
        for number, line in lines:
            record = {"path": str(path), "line": number, "text": line.removesuffix("\n")}
            try:
                check_line(line)
                yield TextRecord(record, str(path), number)
            except AstralError as error:
                yield TextRecord(error, str(path), number)


def _json_lines(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    with open_lines(str(path)) as lines:
        yield from json_records(str(path), lines, options.text_column)


def _json(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    """JSON Lines under another name, one record, an array of them, or a tool's export."""
    with open_lines(str(path)) as lines, suppress(AstralError):
        if isinstance(parse_line(next(lines, (0, ""))[1]), dict):
            return _json_lines(path, options)
    whole = parse_line(_read_whole(path, None))
    records = list(map(_without_envelope, whole if isinstance(whole, list) else [whole]))
    keys = [options.text_column] if options.text_column else TEXT_KEYS
    if records and not any(isinstance(each, dict) and each.keys() & set(keys) for each in records):
        with suppress(AstralError):
            return iter(list(_corpus(path, options)))
    return json_records(str(path), enumerate(map(dump_line, records), 1), options.text_column)


def _without_envelope(record: Any) -> Any:
    """A task of Label Studio has its text and its other fields under `data`."""
    if isinstance(record, dict) and isinstance(record.get("data"), dict) and "text" not in record:
        return {key: record[key] for key in ["id"] if key in record} | record["data"]
    return record


def _table(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    try:
        yield from _rows(path, options, lambda names: csv_rows(path, names, options.encoding))
    except MissingColumn:
        if options.text_column or not _is_column_file(_beginning(path)):
            raise
        yield from _corpus(path, options)  # a word and its tag on each row


def _parquet(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    return _rows(path, options, lambda names: parquet_rows(path, names))


def _rows(
    path: Path, options: TextOptions, read: Callable[[list[str]], Iterator[TableRow]]
) -> Iterator[TextRecord]:
    wanted, column = options.text_column or "text", None
    try:
        for row in read([wanted]):
            column = column or find_column(wanted, row.cells)
            content = AstralError(row.error) if row.error else row.cells
            yield TextRecord(content, str(path), row.line, column)
    except MissingColumn as error:
        raise MissingColumn(f"{error} Name the one to tag with --text-column.") from error


def _corpus(path: Path, options: TextOptions) -> Iterator[TextRecord]:
    """A corpus's own words and sentences, without its labels."""
    from astral_allennlp.corpus.reading import read_corpus

    try:
        corpus = read_corpus(path, ReadOptions(encoding=options.encoding, format=options.format))
    except AstralError as error:
        if plain_suffix(path) in (".xlsx", ".xls", ".ods"):
            raise AstralError("this is a workbook; save its table as CSV") from error
        if options.format or _ENTITY_TAG.search(_beginning(path)):
            raise
        raise AstralError(
            "its suffix does not say how to read it, and it is not a labelled corpus. "
            "Add --format text, lines, jsonl or table"
        ) from error
    for document in corpus.documents:
        sentences = [list(sentence.words) for sentence in document.sentences]
        record = {**document.fields, "text": document.text, "sentences": sentences}
        yield TextRecord(record, str(path), document.sentences[0].line, from_corpus=True)


def _is_column_file(text: str) -> bool:
    """Whether nearly every line has a word and a tag."""
    sample = text[:_SAMPLE_LENGTH]
    lines = (
        [line for line in sample.splitlines() if line.strip()] if _ENTITY_TAG.search(sample) else []
    )
    untagged = sum(_ANY_TAG.search(line) is None for line in lines[1:])
    return len(lines) > 1 and untagged <= len(lines) / 20


def _beginning(path: Path) -> str:
    with open_bytes(str(path), "rb") as stream:
        return stream.read(_SAMPLE_LENGTH).decode(errors="replace")


def _read_whole(path: Path, encoding: str | None) -> str:
    with open_bytes(str(path), "rb") as stream:
        content = stream.read(MAX_LINE_LENGTH + 1)
    if len(content) > MAX_LINE_LENGTH:
        advice = "To tag each line apart, add --format lines"
        raise AstralError(f"a document may have at most {MAX_LINE_LENGTH:,} bytes. {advice}")
    text = content.decode(encoding or "utf-8", "surrogateescape")
    _check_text(text, 1, encoding)
    return text.removeprefix("\ufeff")


def _read_blocks(path: Path, encoding: str | None) -> Iterator[str]:
    """Each block ends at a blank line, or failing that at the end of a line."""
    line = 1
    with open_bytes(str(path), "rb") as stream:
        text = io.TextIOWrapper(stream, encoding or "utf-8-sig", "surrogateescape", newline="")
        while first := text.read(_BLOCK_LENGTH):
            block = first + text.readline(MAX_LINE_LENGTH)
            while len(block) < 1.1 * _BLOCK_LENGTH and (more := text.readline(MAX_LINE_LENGTH)):
                block += more
                if more.isspace():
                    break
            _check_text(block, line, encoding)
            line += block.count("\n")
            yield block


def _check_text(text: str, first_line: int, encoding: str | None) -> None:
    if found := _NOT_TEXT.search(text):
        line = first_line + text.count("\n", 0, found.start())
        cause = "it has zero bytes, so it is" if found[0] == "\0" else f"line {line} is"
        raise AstralError(f"{cause} not {encoding or 'UTF-8'} text; {_ENCODING_ADVICE}")


KINDS: dict[str, Callable[[Path, TextOptions], Iterator[TextRecord]]] = {
    "text": _text,
    "lines": _lines,
    "jsonl": _json_lines,
    "json": _json,
    "table": _table,
    "parquet": _parquet,
}
