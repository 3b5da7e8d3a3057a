"""Reads labelled text from a file or a folder, after finding out which format each file has."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from statistics import mode
from typing import TypeVar

from astral_allennlp.corpus import refusals
from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.format_table import READABLE, TABLE, Format
from astral_allennlp.corpus.formats import brat, ontonotes
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.parsing.offsets import CONVENTIONS
from astral_allennlp.corpus.parsing.source import Contents, Notice, Source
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
    path: str | PathLike[str], options: ReadOptions = _NO_OPTIONS, like: Corpus | None = None
) -> Corpus:
    """Reads labelled text. Every document has a sentence, and every sentence a word.

    The format, the columns and the tag scheme are found from the content, unless `options` name
    them. A file that cannot be read raises an `AstralError` with its line and the cause.
    A file that has the same columns of tags as the corpus that it is `like` is read as that was.
    """
    _check_choice("format", options.format, FORMATS)
    _check_choice("convention of offsets", options.offsets, CONVENTIONS)
    if options.language:  # a corpus of words would otherwise fail only when its model is used
        Tokeniser(options.language)("a")
    path = Path(path).expanduser()
    parts: list[Contents] = []
    notes: list[str] = []
    files, warnings = _files(path)
    for file in progress("reading", "files", files, hidden=len(files) < 2):
        source = Source(file, options, like.layers if like else None)
        parts.append(_read(source))
        sentences = sentences_in(parts[-1].documents)
        _warn_of_nested_entities(source, sentences)
        _warn_of_twin_types(source, sentences)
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


def _read(source: Source) -> Contents:
    given = TABLE.get(source.options.format or "")
    if from_parquet.matches(source):
        return _read_records(source, from_parquet.read_records(source), given)
    refusals.refuse_binary(source)
    format = given or next((each for each in TABLE.values() if _is_file_of(each, source)), None)
    if format and not format.of_records:
        return _named(format, format.module.read(source))
    if from_json.matches(source):
        return _read_records(source, from_json.read_records(source), given)
    if given or from_table.matches(source):
        return _read_records(source, from_table.read_records(source), given)
    # A column file has no signature, so it is what remains.
    try:
        return _named(TABLE["columns"], TABLE["columns"].module.read(source))
    except AstralError:
        refusals.refuse_other_text(source)
        raise


def _is_file_of(format: Format, source: Source) -> bool:
    has_signature = not format.of_records and hasattr(format.module, "matches")
    return has_signature and format.module.matches(source)


def _read_records(source: Source, records: Sequence[FileRecord], given: Format | None) -> Contents:
    if not records:
        return Contents([])
    if given and not given.of_records:
        raise source.error(None, f"this is a Parquet file, which cannot be read as {given.name}")
    refusals.refuse_other_records(source, records)
    # The first records may have no labels, so each is tried until one shows its format.
    formats = [format for format in TABLE.values() if format.of_records]
    matching = (
        each for record in records for each in formats if each.module.matches(source, record)
    )
    format = given or next(matching, None)
    if format is None:
        raise refusals.unknown_records(source, records[0])
    return _named(format, format.module.read(source, records))


def _named(format: Format, contents: Contents) -> Contents:
    return replace(contents, format=contents.format or format.name)


def _warn_of_nested_entities(source: Source, sentences: Sequence[Sentence]) -> None:
    for sentence in sentences:
        for span in sentence.nested:
            words = " ".join(sentence.words[span.start : min(span.end, span.start + 20)])
            example = f"{quote(words)} as {quote(span.label)}"
            source.warn(sentence.line or 1, _NESTING_WARNING, example)


def _warn_of_twin_types(source: Source, sentences: Sequence[Sentence]) -> None:
    spellings: dict[str, str] = {}
    for sentence in sentences:
        for span in sentence.spans + sentence.nested:
            plain = unicodedata.normalize("NFKC", span.label).casefold().rstrip(".")
            if (first := spellings.setdefault(plain, span.label)) != span.label:
                example = f"{quote(first)} and {quote(span.label)}"
                source.warn(
                    sentence.line or 1, "two types may be one, spelled in two ways", example
                )


def _infer_tokeniser(documents: Sequence[Document], options: ReadOptions) -> Tokeniser:
    words = [word for document in documents for word in document.words]
    return Tokeniser.resembling(words, options.language or Tokeniser.language)


def _commonest(choices: Iterable[Choice | None]) -> Choice | None:
    made = [choice for choice in choices if choice is not None]
    return mode(made) if made else None
