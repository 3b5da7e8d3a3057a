"""Stanza's JSON: each sentence is a list of tokens, and each token has its `text` and `ner`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.parsing.tagged import TaggedSentence, read_tagged
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.errors import quote


def matches(source: Source, record: FileRecord) -> bool:
    tokens = (token for sentence in _sentences(record) for token in sentence)
    first = next(tokens, None)
    return isinstance(first, dict) and _word_and_tag(source, first)[1] is not None


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    kept, documents = [], []
    for record in records:
        if tagged := [_read_sentence(source, record.line, s) for s in _sentences(record) if s]:
            kept.append(record)
            documents.append(tagged)
        else:
            source.warn(record.line, "records with no words were left out")
    contents = read_tagged(source, documents)
    pairs = zip(contents.documents, kept, strict=True)
    return replace(contents, documents=[replace(d, fields=record.fields()) for d, record in pairs])


def _sentences(record: FileRecord) -> list[list[Any]]:
    sentences = record.get("sentences") or [record.get("tokens")]
    if not isinstance(sentences, list):
        return []
    # CoreNLP's JSON is the same, but that a sentence is an object with `tokens`.
    unwrapped = (each.get("tokens") if isinstance(each, dict) else each for each in sentences)
    return [tokens for tokens in unwrapped if isinstance(tokens, list)]


def _read_sentence(source: Source, line: int, tokens: list[Any]) -> TaggedSentence:
    sentence = TaggedSentence()
    expansions: list[Any] = []
    for token in tokens:
        word, tag = _word_and_tag(source, token if isinstance(token, dict) else {})
        # A multi-word token, such as French "du", has the tag. The words that follow it do not.
        if tag is None and word is not None and expansions:
            continue
        if not isinstance(word, str) or not isinstance(tag, str):
            raise source.error(line, f"a token needs a `text` and a `ner`, unlike {quote(token)}")
        expansions = token["id"][1:] if isinstance(token.get("id"), list) else []
        sentence.add(word, tag, line)
    return sentence


def _word_and_tag(source: Source, token: dict[str, Any]) -> tuple[Any, Any]:
    given, options = FileRecord(0, token), source.options
    return given.get(options.word_column or "text", "word"), given.get(options.tag_column or "ner")
