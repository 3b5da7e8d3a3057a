"""One reader for every format: a file, a folder of files or an OntoNotes tree."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from astral_allennlp.corpus.contents import Contents
from astral_allennlp.corpus.formats import (
    columns,
    docbin,
    doccano,
    iob,
    json_file,
    label_studio,
    ontonotes,
    predictions,
    prodigy,
    tokens,
)
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.source import Notice, Source, quote
from astral_allennlp.corpus.splits import is_data
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser

__all__ = ["FORMATS", "Corpus", "ReadOptions", "read_corpus"]

Choice = TypeVar("Choice")

# In the order in which they are tried. A prediction may hold any other shape's keys.
_RECORD_FORMATS = {
    "predictions": predictions,
    "tokens": tokens,
    "label-studio": label_studio,
    "prodigy": prodigy,
    "doccano": doccano,
}
_FILE_FORMATS = {
    "columns": columns,
    "csv": columns,
    "iob": iob,
    "spacy": docbin,
    "ontonotes": ontonotes,
}
FORMATS = (*_FILE_FORMATS, *_RECORD_FORMATS)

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


def read_corpus(path: str | PathLike[str], options: ReadOptions = _NO_OPTIONS) -> Corpus:
    """Reads labelled text. Every document has a sentence, and every sentence a word."""
    if options.format not in (None, *FORMATS):
        raise AstralError(
            f"there is no format {options.format!r}; choose from {', '.join(FORMATS)}"
        )
    if options.language:  # a corpus of words would otherwise fail only when its model is used
        Tokeniser(options.language)("a")
    path = Path(path).expanduser()
    parts: list[Contents] = []
    warnings: list[Notice] = []
    notes: list[str] = []
    files = _files(path)
    for file in tqdm(files, "Reading", unit=" files", delay=3, leave=False, disable=len(files) < 2):
        source = Source(file, options)
        parts.append(_read(source))
        _warn_of_twin_types(source, parts[-1].documents)
        warnings += source.warnings
        notes += source.notes
    documents = tuple(document for part in parts for document in part.documents)
    if not documents:
        reasons = "".join(
            f"; {reason}" for reason in [*notes[:1], *(w.message for w in warnings[:2])]
        )
        raise AstralError(f"{path}: it holds no labelled sentences{reasons}")
    return Corpus(
        documents,
        tuple(warnings),
        tuple(dict.fromkeys(notes)),
        _commonest(part.format for part in parts if part.documents) or Corpus.format,
        _commonest(part.scheme for part in parts),
        _commonest(part.word_column for part in parts),
        _commonest(part.tag_column for part in parts),
        _commonest(part.tokeniser for part in parts) or _infer_tokeniser(documents, options),
    )


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise AstralError(f"{path}: there is no such file or folder")
    if not path.is_dir():
        return [path]
    files = list(_walk(path))
    return ontonotes.files_in(files) or files


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(filter(is_data, folder.iterdir())):
        if path.is_file():
            yield path
        # A link back to a folder above would never end.
        elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
            yield from _walk(path)


def _read(source: Source) -> Contents:
    name = source.options.format or _file_format(source)
    if name in _FILE_FORMATS:
        contents = _FILE_FORMATS[name].read(source)
    elif records := json_file.read_records(source):
        name = name or _record_format(source, records)
        contents = _RECORD_FORMATS[name].read(source, records)
    else:
        contents = Contents([])
    return replace(contents, format=contents.format or name)


def _file_format(source: Source) -> str | None:
    """None for JSON, whose records tell the rest."""
    if docbin.matches(source):
        return "spacy"
    if json_file.matches(source):
        return None
    if ontonotes.matches(source):
        return "ontonotes"
    return "iob" if iob.matches(source) else "columns"


def _record_format(source: Source, records: Sequence[json_file.Record]) -> str:
    for record in records:
        for name, module in _RECORD_FORMATS.items():
            if module.matches(source, record):
                return name
    raise source.error(
        records[0].line,
        f"no labels were found among the keys {quote(list(records[0].values))}; expected lists of "
        "`tokens` and `ner_tags`, or `text` with `spans`, `label` or `entities`. "
        "The `word_column` and `tag_column` options name other keys",
    )


def _warn_of_twin_types(source: Source, documents: Sequence[Document]) -> None:
    spellings: dict[str, str] = {}
    for sentence in (sentence for document in documents for sentence in document.sentences):
        for span in sentence.spans:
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
    counts = Counter(choice for choice in choices if choice is not None)
    return counts.most_common(1)[0][0] if counts else None
