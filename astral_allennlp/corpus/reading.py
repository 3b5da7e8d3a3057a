"""Reads labelled text from a file or a folder, after finding out which format each file has."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from statistics import mode
from typing import NamedTuple, TypeVar

from astral_allennlp.corpus import refusals
from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.format_table import READABLE, TABLE, Format
from astral_allennlp.corpus.formats import brat, doccano, ontonotes
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.parsing.offsets import CONVENTIONS
from astral_allennlp.corpus.parsing.source import Contents, Notice, Source
from astral_allennlp.corpus.parsing.spellings import usual_spellings
from astral_allennlp.corpus.records import from_json, from_parquet, from_table
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.splits import is_data
from astral_allennlp.errors import AstralError, quote
from astral_allennlp.files import walk
from astral_allennlp.garbage_collection import without_collection
from astral_allennlp.messages import progress
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.tokeniser import Tokeniser

__all__ = ["FORMATS", "Corpus", "ReadOptions", "read_corpus"]

Choice = TypeVar("Choice")

FORMATS = READABLE

_NESTING_WARNING = (
    "overlapping spans were kept as nested entities; "
    "nested.jsonnet learns them, and a flat model only the longer of two"
)
_NO_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Corpus:
    documents: tuple[Document, ...]
    #: What was repaired or left out.
    warnings: tuple[Notice, ...] = ()
    #: Choices that lost nothing.
    notes: tuple[str, ...] = ()
    #: One of `FORMATS`. Of a folder, this and the next three are what most of its files have.
    format: str = "columns"
    #: None for a format that holds spans, not tags.
    scheme: str | None = None
    #: A number counted from 1, or a JSON key.
    word_column: int | str | None = None
    tag_column: int | str | None = None
    #: How raw text must be split to look like this corpus.
    tokeniser: Tokeniser = Tokeniser()
    #: In a column file with nested entities, all the columns of tags, counted from 1.
    layers: tuple[int, ...] | None = None

    @property
    def warnings_besides_nesting(self) -> list[Notice]:
        """For a caller that uses the nested entities, or says itself that it does not."""
        return [notice for notice in self.warnings if notice.message != _NESTING_WARNING]


@without_collection()
def read_corpus(
    path: str | PathLike[str], options: ReadOptions = _NO_OPTIONS, gold: Corpus | None = None
) -> Corpus:
    """Reads labelled text. Every document has a sentence, and every sentence a word.

    The format, the columns and the tag scheme are found from the content, unless `options` name
    them. A file that cannot be read raises an `AstralError` with its line and the cause.
    A prediction is given its `gold` corpus, and if it has the same columns, is read as that was.
    """
    _check_choice("format", options.format, FORMATS)
    _check_choice("convention of offsets", options.offsets, CONVENTIONS)
    if options.language:  # a corpus of words would otherwise fail only when its model is used
        Tokeniser(options.language)("a")
    path = Path(path).expanduser()
    parts: list[Contents] = []
    notes: list[str] = []
    files, warnings = _files(path)
    sources = [Source(file, options) for file in files]
    for source in sources:
        source.is_prediction, source.gold_layers = bool(gold), gold.layers if gold else None
    opened = list(map(_open, progress("opening", "files", sources, hidden=len(files) < 2)))
    exports = [(each.source, each.records) for each in opened if each.format is TABLE["doccano"]]
    doccano.keep_what_was_labelled(exports)
    for each in progress("reading", "files", opened, hidden=len(files) < 2):
        source = each.source
        parts.append(_with_usual_spellings(source, _read(each)))
        _warn_of_nested_entities(source, sentences_in(parts[-1].documents))
        warnings += source.warnings
        notes += source.notes
    documents = tuple(document for part in parts for document in part.documents)
    if not documents:
        reasons = [*notes[:1], *(warning.message for warning in warnings[:2])]
        raise AstralError("; ".join([f"{path}: it holds no labelled sentences", *reasons]))
    return Corpus(
        documents,
        tuple(warnings),
        tuple(dict.fromkeys(notes)),
        _commonest(part.format for part in parts if part.documents) or Corpus.format,
        _commonest(part.scheme for part in parts),
        _commonest(part.word_column for part in parts),
        _commonest(part.tag_column for part in parts),
        _commonest(part.tokeniser for part in parts) or _infer_tokeniser(documents, options),
        _commonest(part.layers for part in parts),
    )


def _check_choice(what: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise AstralError(f"there is no {what} {name!r}; choose from {', '.join(known)}")


def _files(path: Path) -> tuple[list[Path], list[Notice]]:
    """The files to read, and a warning for each that is left out."""
    if not path.exists():
        raise AstralError(f"{path}: there is no such file or folder")
    if not path.is_dir():
        return [path], []
    files, unannotated = brat.sort_files(list(filter(Path.is_file, walk(path, is_data))))
    left_out = [Notice(file, "a text with no .ann file was left out", (1,)) for file in unannotated]
    return ontonotes.files_in(files) or files, left_out


class _OpenFile(NamedTuple):
    source: Source
    #: None if nothing shows it. A column file has no signature, so it is what remains.
    format: Format | None
    #: Empty unless it is a format of records.
    records: list[FileRecord]


def _open(source: Source) -> _OpenFile:
    given = TABLE.get(source.options.format or "")
    if from_parquet.matches(source):
        return _with_records(source, from_parquet.read_records(source), given)
    refusals.refuse_binary(source)
    format = given or next((each for each in TABLE.values() if _is_file_of(each, source)), None)
    if format and not format.of_records:
        return _OpenFile(source, format, [])
    if from_json.matches(source):
        return _with_records(source, from_json.read_records(source), given)
    if given or from_table.matches(source):
        return _with_records(source, from_table.read_records(source), given)
    return _OpenFile(source, None, [])


def _is_file_of(format: Format, source: Source) -> bool:
    has_signature = not format.of_records and hasattr(format.module, "matches")
    return has_signature and format.module.matches(source)


def _with_records(source: Source, records: list[FileRecord], given: Format | None) -> _OpenFile:
    if given and not given.of_records:
        raise source.error(None, f"this is a Parquet file, which cannot be read as {given.name}")
    if not records:
        return _OpenFile(source, TABLE["tokens"], [])
    refusals.refuse_other_records(source, records)
    # The first records may have no labels, so each is tried until one shows its format.
    formats = [format for format in TABLE.values() if format.of_records]
    matching = (
        each for record in records for each in formats if each.module.matches(source, record)
    )
    format = given or next(matching, None)
    if format is None:
        raise refusals.unknown_records(source, records[0])
    return _OpenFile(source, format, records)


def _read(file: _OpenFile) -> Contents:
    source, format, records = file
    if format is None:
        try:
            return _read(file._replace(format=TABLE["columns"]))
        except AstralError:
            refusals.refuse_other_text(source)
            raise
    if format.of_records:
        contents = format.module.read(source, records) if records else Contents([])
    else:
        contents = format.module.read(source)
    return replace(contents, format=contents.format or format.name)


def _warn_of_nested_entities(source: Source, sentences: Sequence[Sentence]) -> None:
    for sentence in sentences:
        for span in sentence.nested:
            words = " ".join(sentence.words[span.start : min(span.end, span.start + 20)])
            example = f"{quote(words)} as {quote(span.label)}"
            source.warn(sentence.line or 1, _NESTING_WARNING, example)


def _with_usual_spellings(source: Source, contents: Contents) -> Contents:
    sentences = sentences_in(contents.documents)
    labels = ((s.line or 1, span.label) for s in sentences for span in s.all_spans)
    if not (usual := usual_spellings(source, labels)):
        return contents

    def respelt(sentence: Sentence) -> Sentence:
        spans = sentence.spans + sentence.nested
        return sentence.with_spans(replace(s, label=usual.get(s.label, s.label)) for s in spans)

    documents = [replace(d, sentences=tuple(map(respelt, d.sentences))) for d in contents.documents]
    return replace(contents, documents=documents)


def _infer_tokeniser(documents: Sequence[Document], options: ReadOptions) -> Tokeniser:
    words = [word for document in documents for word in document.words]
    return Tokeniser.resembling(words, options.language or Tokeniser.language)


def _commonest(choices: Iterable[Choice | None]) -> Choice | None:
    made = [choice for choice in choices if choice is not None]
    return mode(made) if made else None
