"""Writes documents in any format, and says what that format could not hold."""

import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path

from astral_allennlp.corpus.character_spans import mentions_in
from astral_allennlp.corpus.formats import (
    columns,
    docbin,
    doccano,
    iob,
    json_file,
    label_studio,
    prodigy,
    tokens,
)
from astral_allennlp.corpus.reading import ReadOptions, read_corpus
from astral_allennlp.corpus.schemes import possible_tags, scheme_named
from astral_allennlp.corpus.source import quote
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write
from astral_allennlp.text.document import Document

#: The formats that can be written, each with its usual suffix.
SUFFIXES = {
    "columns": ".conll",
    "csv": ".csv",
    "iob": ".iob",
    "spacy": ".spacy",
    "tokens": ".jsonl",
    "doccano": ".jsonl",
    "prodigy": ".jsonl",
    "label-studio": ".json",
}
_BY_SUFFIX = {
    **dict.fromkeys([".conll", ".tsv", ".txt", ".bio", ".iob2", ".bmes"], "columns"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "tokens"),
    ".csv": "csv",
    ".iob": "iob",
    ".spacy": "spacy",
}
_TEXT_WRITERS = {"columns": columns.write, "csv": columns.write_csv, "iob": iob.write}
_RECORD_WRITERS = {
    "tokens": tokens.write,
    "doccano": doccano.write,
    "prodigy": prodigy.write,
    "label-studio": label_studio.write,
}


def output_format(path: Path, asked: str | None = None) -> str:
    """The format asked for, or else the one that the file's suffix stands for."""
    format = asked or _BY_SUFFIX.get(_suffix(path))
    if format not in SUFFIXES:
        cause = f"{asked!r} cannot be written" if asked else f"{path}: its suffix names no format"
        raise AstralError(f"{cause}; choose from {', '.join(SUFFIXES)} with --to")
    return format


def write_corpus(
    documents: Sequence[Document],
    path: Path,
    format: str | None = None,
    scheme: str = "BIO",
    language: str | None = None,
) -> list[str]:
    """Writes the whole file or none of it. Returns what was lost, found by reading it back."""
    format = output_format(path, format)
    if path.is_dir():
        raise AstralError(f"{path} is a folder; name a file in it")
    try:
        content = _content(documents, format, scheme_named(scheme), _suffix(path) == ".json")
    except ValueError as error:
        # A lone surrogate, or in spaCy's case an empty word.
        raise AstralError(f"{format} cannot hold this text ({error}); write .jsonl") from error
    with atomic_write(path) as temporary:
        temporary.write_bytes(gzip.compress(content, mtime=0) if _is_packed(path) else content)
        try:
            found = read_corpus(temporary, ReadOptions(format=format, language=language)).documents
        except AstralError as error:
            cause = str(error).replace(str(temporary), path.name)
            raise AstralError(f"{format} cannot hold this text ({cause}); write .jsonl") from error
    return list(_losses(documents, found))


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _content(documents: Sequence[Document], format: str, scheme: str, as_array: bool) -> bytes:
    if format == "spacy":
        return docbin.write(documents)
    if format in _TEXT_WRITERS:
        return "".join(_TEXT_WRITERS[format](documents, scheme)).encode()
    records = _RECORD_WRITERS[format](documents, scheme)
    return "".join(json_file.write_records(records, as_array)).encode()


def _losses(meant: Sequence[Document], found: Sequence[Document]) -> Iterator[str]:
    before, after = ([s for d in documents for s in d.sentences] for documents in (meant, found))
    if len(meant) != len(found):
        yield f"document boundaries: {len(meant):,} documents read back as {len(found):,}"
    elif changed := sum(a.text != b.text for a, b in zip(meant, found, strict=True)):
        yield f"the spacing and line breaks of {changed:,} texts"
    if [s.words for s in before] != [s.words for s in after]:
        sizes = [
            f"{sum(len(s.words) for s in sentences):,} words in {len(sentences):,} sentences"
            for sentences in (before, after)
        ]
        yield f"how the text is split: {sizes[0]} read back as {sizes[1]}"
    if lost := _entities(meant) - _entities(found):
        yield f"{len(lost):,} entities, the first being {quote(min(lost)[2])}"
    unknown = [sum(len(s.unknown) for s in sentences) for sentences in (before, after)]
    if unknown[0] > unknown[1]:
        yield f"the tag ? on {unknown[0] - unknown[1]:,} words, which now read as O"
    elif unknown[0] and list(map(possible_tags, before)) != list(map(possible_tags, after)):
        yield "whether some entities go on into a word tagged ?"
    if any(span.score is not None for sentence in before for span in sentence.spans):
        yield "the entities' scores"
    keys = [{key for d in documents for key in d.fields} for documents in (meant, found)]
    if keys[0] - keys[1]:
        yield f"the fields {', '.join(map(quote, sorted(keys[0] - keys[1])))}"


def _entities(documents: Sequence[Document]) -> set[tuple[int, str, str]]:
    """Each entity by its place among the characters that are not spaces, which no format moves."""
    entities, place = set(), 0
    for document in documents:
        position = 0
        for mention in mentions_in(document):
            place += len("".join(document.text[position : mention.start].split()))
            position = mention.start
            letters = "".join(document.text[mention.start : mention.end].split())
            entities.add((place, mention.label, letters))
        place += len("".join(document.text[position:].split()))
    return entities
