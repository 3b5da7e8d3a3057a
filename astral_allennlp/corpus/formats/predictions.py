"""What `allennlp predict` and `astral tag` write: `text`, `words`, `tags` and scored `entities`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from astral_allennlp.corpus import schemes
from astral_allennlp.corpus.parsing.character_spans import align, assemble
from astral_allennlp.corpus.parsing.offsets import CHARACTERS, AnnotatedText, resolve
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import read_spans, score_of
from astral_allennlp.errors import quote
from astral_allennlp.sources.records import is_list_of
from astral_allennlp.text.document import Document, Span, place_words, split_nested
from astral_allennlp.text.tokeniser import Offsets, Tokeniser, are_characters


def matches(source: Source, record: FileRecord) -> bool:
    if source.options.tag_column not in (None, "tags", "entities"):
        return False
    if _is_error(record) or {"words", "tags", "entities"} <= record.values.keys():
        return True
    first = record.first_item("entities")
    return "words" in record.values and isinstance(first, dict) and "token_start" in first


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    """`entities` is the truth, since a user who filters or adds entities leaves `tags` stale."""
    documents = []
    for record in records:
        if _is_error(record):
            cause = quote(record.values["error"])
            source.warn(record.line, "error records hold no prediction, and were left out", cause)
        elif record.values.get("words") == []:
            source.note("predictions for texts with no words were left out")
        else:
            document = _read_document(source, record)
            documents.append(replace(document, fields=record.fields(), predicted=True))
    key = source.options.tag_column or "entities"
    return Contents(documents, word_column="words", tag_column=key)


def _is_error(record: FileRecord) -> bool:
    return "error" in record.values and not record.key("words", "tokens", "sentences", "text")


def _read_document(source: Source, record: FileRecord) -> Document:
    words = _list_of(str, source, record, "words")
    placed = place_words(Document.from_words([words]), record.get("text"))
    text, offsets, line = placed.text, placed.sentences[0].offsets, record.line
    starts = _sentence_starts(source, record, text, offsets)
    tagged = None
    if record.key("tags") or source.options.tag_column == "tags":
        tags = _list_of(str, source, record, "tags")
        tagged = schemes.decode(tags) if len(tags) == len(words) else None
    if source.options.tag_column == "tags":
        if tagged is None:
            raise source.error(line, f"{len(words)} words have {len(tags)} tags")
        return assemble(text, offsets, starts, tagged, line)

    by_start = {span.start: span for span in tagged or ()}
    entities = [_completed(each, by_start) for each in _list_of(dict, source, record, "entities")]
    spans = [span for entity in entities if (span := _word_span(entity, offsets))]
    if len(spans) < len(entities):
        # A rule's match may cut a word, and an entity added by hand may lack token offsets.
        annotated = AnnotatedText(line, text, *read_spans(source, line, entities))
        (in_characters,) = resolve(source, [annotated], CHARACTERS, fixed=True)
        return align(source, line, text, in_characters, offsets, starts)
    if tagged is not None and set(tagged) != set(split_nested(spans)[0]):
        source.warn(
            line,
            "`entities` was read, but `tags` says otherwise; "
            "to read that, set the `tag_column` option (--tag-column tags)",
        )
    return assemble(text, offsets, starts, spans, line)


def _list_of(kind: type, source: Source, record: FileRecord, key: str) -> list[Any]:
    items: Any = record.values.get(key)
    if not is_list_of(kind, items):
        what = "strings" if kind is str else "objects"
        raise source.error(record.line, f"`{key}` must be a list of {what}, not {quote(items)}")
    return items


def _completed(entity: dict[str, Any], tagged: dict[int, Span]) -> dict[str, Any]:
    """An entity that gives only its first word and its score takes the rest from the tags."""
    first = entity.get("token_start")
    span = tagged.get(first) if isinstance(first, int) else None
    return {"token_end": span.end, "label": span.label, **entity} if span else entity


def _word_span(entity: dict[str, Any], offsets: Offsets) -> Span | None:
    """The entity by its token offsets, if it has them and its character offsets agree."""
    first, last, label = entity.get("token_start"), entity.get("token_end"), entity.get("label")
    if not isinstance(first, int) or not isinstance(last, int) or not isinstance(label, str):
        return None
    if not 0 <= first < last <= len(offsets) or not label.strip():
        return None
    start, end = offsets[first][0], offsets[last - 1][1]
    if (entity.get("start", start), entity.get("end", end)) != (start, end):
        return None
    return Span(first, last, label, score_of(FileRecord(0, entity)))


def _sentence_starts(source: Source, record: FileRecord, text: str, offsets: Offsets) -> list[int]:
    """A record does not say where its sentences end, so they are found as the tagger found them."""
    given = record.get("sentences")
    if is_list_of(list, given):
        *starts, total = accumulate((len(sentence) for sentence in given if sentence), initial=0)
        if total == len(offsets):
            return starts
    words = record.values["words"]
    if text == " ".join(words) and not record.key("path"):
        return [0]  # the input was `tokens`, which are one sentence
    language = source.options.language or Tokeniser.language
    tokeniser = Tokeniser(language, characters=are_characters(words))
    return tokeniser.find_sentences(text, offsets) or [0]
