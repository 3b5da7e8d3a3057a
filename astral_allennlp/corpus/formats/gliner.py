"""GLiNER's training data: `tokenized_text`, and `ner` spans from a first to a last token.

Other records of words with spans, such as SpERT's, are read here too. Their ends are exclusive.
So is DyGIE's: `sentences` of words, with a list of spans for each that count the whole document.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from more_itertools import flatten

from astral_allennlp.corpus.parsing.character_spans import align, unknown_spans
from astral_allennlp.corpus.parsing.offsets import TOKENS, TOKENS_INCLUSIVE, AnnotatedText, resolve
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import (
    are_spans,
    find_span_keys,
    read_spans,
    text_key,
)
from astral_allennlp.errors import quote
from astral_allennlp.sources.records import is_list_of
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.tokeniser import are_characters

_SPAN_KEYS = ("ner", "entities", "spans", "labels", "label")
OWN_KEYS = ("tokenized_text", "ner")


def matches(source: Source, record: FileRecord) -> bool:
    if not isinstance(record.get(_word_key(source, record)), list):
        return False
    keys = [source.options.tag_column] if source.options.tag_column else _SPAN_KEYS
    if record.key("tokenized_text"):
        return any(isinstance(record.get(key), list) for key in keys)
    if _is_by_sentence(source, record):
        return any(
            is_list_of(list, each := record.get(key)) and any(map(are_spans, each)) for key in keys
        )
    return not text_key(source, record) and any(are_spans(record.get(key)) for key in keys)


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    word_lists = [_words(source, record) for record in records]
    separator = "" if are_characters([word for words in word_lists for word in words]) else " "
    keys = find_span_keys(source, records, *_SPAN_KEYS)
    texts, sentence_starts = [], []
    for record, words, key in zip(records, word_lists, keys, strict=True):
        if key is None or not words:
            source.warn(record.line, "records with no words or no list of spans were left out")
            continue
        plain = Document.from_sentences([Sentence(tuple(words))], separator)
        items, starts = _spans_and_sentence_starts(source, record, key)
        spans, quotes = read_spans(source, record.line, items)
        sentence_starts.append(starts)
        fields = record.fields(_word_key(source, record), key)
        tokens = plain.sentences[0].offsets
        texts.append(AnnotatedText(record.line, plain.text, spans, quotes, tokens, fields))

    is_inclusive = any(record.key("tokenized_text", "ner") for record in records)
    if not is_inclusive and not source.options.offsets:
        source.note("spans were taken to end after their last token, unless that does not fit")
    resolved = resolve(source, texts, TOKENS_INCLUSIVE if is_inclusive else TOKENS)
    documents = [
        replace(align(source, t.line, t.text, spans, t.tokens or (), starts), fields=t.fields)
        for t, spans, starts in zip(texts, resolved, sentence_starts, strict=True)
    ]
    return Contents(documents)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        for sentence in document.sentences:
            every = [*sentence.all_spans, *unknown_spans(sentence)]
            spans = [[span.start, span.end - 1, span.label] for span in every]
            yield {**document.fields, "tokenized_text": sentence.words, "ner": spans}


def _word_key(source: Source, record: FileRecord) -> str | None:
    given = source.options.word_column
    return (
        record.key(given) if given else record.key("tokenized_text", "tokens", "words", "sentences")
    )


def _is_by_sentence(source: Source, record: FileRecord) -> bool:
    return isinstance(record.first_item(_word_key(source, record)), list)


def _spans_and_sentence_starts(
    source: Source, record: FileRecord, key: str
) -> tuple[Any, list[int]]:
    if not _is_by_sentence(source, record):
        return record.values[key], [0]
    sentences, lists = record.get(_word_key(source, record)), record.values[key]
    if not is_list_of(list, lists) or len(lists) != len(sentences):
        raise source.error(record.line, f"`{key}` must hold one list of spans for each sentence")
    *starts, total = accumulate(map(len, sentences), initial=0)
    for start, items in zip(starts, lists, strict=True):
        if any(span.start < start for span in read_spans(source, record.line, items)[0]):
            cause = (
                "a span starts before its sentence; offsets must count the whole document's words"
            )
            raise source.error(record.line, cause)
    return list(flatten(lists)), sorted(set(starts) - {total})


def _words(source: Source, record: FileRecord) -> list[str]:
    words = record.get(_word_key(source, record))
    words = list(flatten(words)) if is_list_of(list, words) else words
    if not is_list_of(str, words):
        raise source.error(record.line, f"the words must be a list of strings, not {quote(words)}")
    return words
