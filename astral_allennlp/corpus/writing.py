"""Writes documents in any format, and says what that format could not hold."""

import gzip
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.format_table import TABLE, WRITABLE, Format
from astral_allennlp.corpus.formats.label_studio.tasks import DATA_PREFIX
from astral_allennlp.corpus.parsing.character_spans import character_spans
from astral_allennlp.corpus.reading import ReadOptions, read_corpus
from astral_allennlp.corpus.schemes import possible_tags, scheme_named
from astral_allennlp.errors import AstralError, quote
from astral_allennlp.files import atomic_write, has_gzip_suffix
from astral_allennlp.sources.json_lines import as_array, dump_line
from astral_allennlp.sources.records import moved_aside
from astral_allennlp.sources.text_files import plain_suffix
from astral_allennlp.text.document import Document, Span

#: The formats that can be written, each with its usual suffix.
SUFFIXES = {name: (*TABLE[name].suffixes, TABLE[name].usual_suffix)[0] for name in WRITABLE}
# A record with an `annotation_id` would be taken for one of Label Studio's.
_NEVER_FIELDS = ("text", "annotation_id")


def output_format(path: Path, asked: str | None = None) -> str:
    """The format asked for, or else the one that the file's suffix stands for."""
    implied = (name for name in WRITABLE if plain_suffix(path) in TABLE[name].suffixes)
    format = asked or next(implied, "")
    if format not in WRITABLE:
        cause = f"{asked!r} cannot be written" if asked else f"{path}: its suffix names no format"
        raise AstralError(f"{cause}; choose from {', '.join(WRITABLE)} with --to")
    return format


def keeping_predictions_apart(
    documents: Sequence[Document], source: Path, format: str, reviewed: bool
) -> Sequence[Document]:
    """The documents to copy into `format`, in which a model's entities may pass for gold labels.

    They are gold if a person has `reviewed` them, and are otherwise refused in such a format.
    """
    if reviewed:
        return [replace(document, predicted=False) for document in documents]
    if not TABLE[format].suggestions_key and any(document.predicted for document in documents):
        marking = " or ".join(name for name in WRITABLE if TABLE[name].suggestions_key)
        raise AstralError(
            f"{source} holds a model's predictions, which as {format} would pass for gold labels. "
            f"If a person has checked them, or they are not for training, add --reviewed. "
            f"To have them checked, give --to {marking}."
        )
    return documents


def write_corpus(
    documents: Sequence[Document],
    path: Path,
    format: str | None = None,
    scheme: str = "BIO",
    language: str | None = None,
) -> list[str]:
    """Writes the whole file or none of it. Returns what was lost, found by reading it back.

    Documents that are `predicted` are written as suggestions, in the formats that have those.
    """
    chosen = TABLE[output_format(path, format)]
    documents = [_without_clashes(document, chosen) for document in documents]
    try:
        content = _content(documents, chosen, scheme_named(scheme), plain_suffix(path) == ".json")
    except ValueError as error:  # a lone surrogate, or in spaCy's case an empty word
        raise AstralError(f"{chosen.name} cannot hold this text ({error}); write .jsonl") from error
    are_predicted = all(document.predicted for document in documents)
    key = chosen.suggestions_key if are_predicted else None
    options = ReadOptions(format=chosen.name, tag_column=key, language=language)
    with atomic_write(path) as temporary:
        is_gzipped = has_gzip_suffix(path)
        temporary.write_bytes(gzip.compress(content, mtime=0) if is_gzipped else content)
        try:
            found = read_corpus(temporary, options).documents
        except AstralError as error:
            cause = str(error).replace(str(temporary), path.name)
            message = f"{chosen.name} cannot hold this text ({cause}); write .jsonl"
            raise AstralError(message) from error
    return list(_losses(documents, found))


def _without_clashes(document: Document, format: Format) -> Document:
    """A column called `answer`, say, would otherwise be lost or pass for a reviewer's verdict."""
    suggestions_key = format.suggestions_key if document.predicted else None
    own = {*_NEVER_FIELDS, *getattr(format.module, "OWN_KEYS", ()), suggestions_key}
    clashes = [key for key in document.fields if key.lower() in own]
    return replace(document, fields=moved_aside(document.fields, clashes)) if clashes else document


def _content(documents: Sequence[Document], format: Format, scheme: str, in_array: bool) -> bytes:
    assert format.write
    written = format.write(documents, scheme)
    if format.of_records:
        written = as_array(map(dump_line, written)) if in_array else map(dump_line, written)
    return written if isinstance(written, bytes) else "".join(written).encode()


def _losses(meant: Sequence[Document], found: Sequence[Document]) -> Iterator[str]:
    before, after = sentences_in(meant), sentences_in(found)
    if len(meant) != len(found):
        yield f"document boundaries: {len(meant):,} documents read back as {len(found):,}"
    elif changed := sum(a.text != b.text for a, b in zip(meant, found, strict=True)):
        yield f"the spacing and line breaks of {changed:,} texts"
    # A reviewer sees only the text, so how a model split it is no loss.
    for_review = [d.text for d in meant if d.predicted] == [d.text for d in found]
    if not for_review and [s.words for s in before] != [s.words for s in after]:
        sizes = [
            f"{sum(len(s.words) for s in sentences):,} words in {len(sentences):,} sentences"
            for sentences in (before, after)
        ]
        yield f"how the text is split: {sizes[0]} read back as {sizes[1]}"
    kept = _entities(found)
    lost = {
        entity: is_nested for entity, is_nested in _entities(meant).items() if entity not in kept
    }
    for kind, nested in (("entities", False), ("nested entities", True)):
        if own := [entity for entity, is_nested in lost.items() if is_nested == nested]:
            yield f"{len(own):,} {kind}, the first being {quote(min(own)[2])}"
    has_unknown = any(sentence.unknown for sentence in before)
    if has_unknown and list(map(possible_tags, before)) != list(map(possible_tags, after)):
        yield "whether some entities go on into a word tagged ?"
    scored = [
        any(span.score is not None for s in each for span in s.spans) for each in (before, after)
    ]
    if scored[0] and not scored[1]:
        yield "the entities' scores"
    if any(d.predicted for d in meant) and not any(d.predicted for d in found):
        yield "that the entities are only suggestions: they will read as gold labels"
    keys = [
        {key.removeprefix(DATA_PREFIX) for d in documents for key in d.fields}
        for documents in (meant, found)
    ]
    if keys[0] - keys[1]:
        yield f"the fields {', '.join(map(quote, sorted(keys[0] - keys[1])))}"


def _entities(documents: Sequence[Document]) -> dict[tuple[int, str, str], bool]:
    """Whether each entity is nested, by its place, label and letters.

    The place counts only the characters that are not spaces, since no format moves those.
    """
    entities, place = {}, 0
    for document in documents:
        nested = {
            Span(*s.extent(span), span.label) for s in document.sentences for span in s.nested
        }
        position = 0
        for span in character_spans(document):
            place += len("".join(document.text[position : span.start].split()))
            position = span.start
            letters = "".join(document.text[span.start : span.end].split())
            entities[place, span.label, letters] = span in nested
        place += len("".join(document.text[position:].split()))
    return entities
