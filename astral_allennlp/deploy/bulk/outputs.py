"""The formats that tagged records are written in."""

import json
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from gzip import GzipFile
from pathlib import Path
from typing import IO, Any

from astral_allennlp.deploy.bulk.layout import Layout, Record
from astral_allennlp.deploy.bulk.parquet import write_parquet
from astral_allennlp.deploy.bulk.readable import readable_rows
from astral_allennlp.errors import AstralError
from astral_allennlp.files import has_gzip_suffix
from astral_allennlp.messages import log
from astral_allennlp.sources.json_lines import as_array
from astral_allennlp.sources.spreadsheet import write_table
from astral_allennlp.sources.text_files import plain_suffix
from astral_allennlp.tagging.highlighting import for_terminal, printable
from astral_allennlp.tagging.streaming import describe_error
from astral_allennlp.text.document import Span

_BY_SUFFIX = {
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **{f".{name}": name for name in ("json", "csv", "tsv", "xlsx", "parquet")},
    ".txt": "text",
}
RECORD_FORMATS = tuple(dict.fromkeys(_BY_SUFFIX.values()))
TABLE_FORMATS = "csv", "tsv", "xlsx", "parquet"
BINARY_FORMATS = "xlsx", "parquet", "spacy"


def choose_format(output: Path | None, asked: str | None, on_terminal: bool) -> str:
    """One of `RECORD_FORMATS`, or a format that a corpus can be written in."""
    from astral_allennlp.corpus.writing import output_format

    if asked is None and output is None:
        return "text" if on_terminal else "jsonl"
    if asked is None and output and not plain_suffix(output):
        return "jsonl"  # such as /dev/stdout
    format = asked or _BY_SUFFIX.get(plain_suffix(output or Path()))
    if format == "xlsx" and output and has_gzip_suffix(output):
        raise AstralError(f"{output}: a workbook is compressed already, so leave out .gz.")
    if format in RECORD_FORMATS:
        return format
    try:
        return output_format(output or Path(), asked)
    except AstralError as error:
        raise AstralError(f"{error}, or from {', '.join(RECORD_FORMATS)}") from error


@dataclass(frozen=True)
class Style:
    """How a record is shown to people: its text, with the entities marked."""

    layout: Layout
    name_files: bool
    colour: bool

    def show(self, record: Record) -> str:
        if "error" in record:
            return printable(f"error: {describe_error(record)}\n")
        if columns := self.layout.tagged_columns(record):
            lines = (f"{printable(each)}: {self._marked(record, each)}\n" for each in columns)
            return f"{''.join(lines)}\n"
        if self.name_files and "path" in record:
            return f"==> {printable(str(record['path']))} <==\n{self._marked(record, 'text')}\n\n"
        return f"{self._marked(record, 'text')}\n"

    def _marked(self, record: Record, column: str) -> str:
        # A placeholder shows its own type.
        entities = () if self.layout.options.redact else record["entities"]
        own = (entity for entity in entities if entity.get("column", column) == column)
        spans = (Span(entity["start"], entity["end"], entity["label"]) for entity in own)
        return for_terminal(record[column] or "", spans, self.colour).rstrip("\n")


def export(journal: Path, output: Path, format: str, style: Style, from_parquet: bool) -> None:
    """Writes a whole journal in another format."""

    def lines() -> Iterator[bytes]:
        with journal.open("rb") as file:
            yield from file

    def records() -> Iterator[Record]:
        return map(json.loads, lines())

    if format not in RECORD_FORMATS:
        return _write_as_corpus(journal, output, format)
    with output.open("wb") as plain, _packing(output, plain) as file:
        if format == "jsonl":
            file.writelines(lines())
        elif format == "json":
            file.writelines(piece.encode() for piece in as_array(map(bytes.decode, lines())))
        elif format == "text":
            file.writelines(style.show(record).encode() for record in records())
        elif format == "parquet":
            write_parquet(records, file, style.layout, from_parquet)
        else:
            write_table(file, readable_rows(records, style.layout), format)
    return None


def _write_as_corpus(journal: Path, output: Path, format: str) -> None:
    """Just as `astral convert` would write the same predictions."""
    from astral_allennlp.corpus.reading import ReadOptions, read_corpus
    from astral_allennlp.corpus.writing import write_corpus

    try:
        corpus = read_corpus(journal, ReadOptions(format="predictions"))
    except AstralError as error:
        raise AstralError(f"No record has any words, so there is no {format} to write.") from error
    for notice in corpus.warnings_besides_nesting:
        log.warning(f"{notice.message} ({notice.count:,})")
    for loss in write_corpus(corpus.documents, output, format):
        log.warning(f"{format} does not keep {loss}")


def _packing(path: Path, file: IO[bytes]) -> Any:
    """Gzip has no name or time in its header here, so the same records give the same bytes."""
    is_gzip = has_gzip_suffix(path)
    return GzipFile("", "wb", fileobj=file, mtime=0) if is_gzip else nullcontext(file)
