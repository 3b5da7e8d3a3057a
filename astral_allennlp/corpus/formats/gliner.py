"""GLiNER's training data: `tokenized_text`, and `ner` spans from a first to a last token.

Other records of words with spans, such as SpERT's, are read here too. Their ends are exclusive.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from astral_allennlp.corpus.parsing.character_spans import align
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
    return not text_key(source, record) and any(are_spans(record.get(key)) for key in keys)


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    word_lists = [_words(source, record) for record in records]
    separator = "" if are_characters([word for words in word_lists for word in words]) else " "
    keys = find_span_keys(source, records, *_SPAN_KEYS)
    texts = []
    for record, words, key in zip(records, word_lists, keys, strict=True):
        if key is None or not words:
            source.warn(record.line, "records with no words or no list of spans were left out")
            continue
        plain = Document.from_sentences([Sentence(tuple(words))], separator)
        spans, quotes = read_spans(source, record.line, record.values[key])
        fields = record.fields(_word_key(source, record), key)
        tokens = plain.sentences[0].offsets
        texts.append(AnnotatedText(record.line, plain.text, spans, quotes, tokens, fields))

    is_inclusive = any(record.key("tokenized_text", "ner") for record in records)
    if not is_inclusive and not source.options.offsets:
        source.note("spans were taken to end after their last token, unless that does not fit")
    resolved = resolve(source, texts, TOKENS_INCLUSIVE if is_inclusive else TOKENS)
    documents = [
        replace(align(source, t.line, t.text, spans, t.tokens or (), [0]), fields=t.fields)
        for t, spans in zip(texts, resolved, strict=True)
    ]
    return Contents(documents)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        for sentence in document.sentences:
            spans = [[span.start, span.end - 1, span.label] for span in sentence.all_spans]
            yield {**document.fields, "tokenized_text": sentence.words, "ner": spans}


def _word_key(source: Source, record: FileRecord) -> str | None:
    given = source.options.word_column
    return record.key(given) if given else record.key("tokenized_text", "tokens", "words")


def _words(source: Source, record: FileRecord) -> list[str]:
    words = record.get(_word_key(source, record))
    if not is_list_of(str, words):
        raise source.error(record.line, f"the words must be a list of strings, not {quote(words)}")
    return words
