"""JSON records of `tokens` and `ner_tags`, or of `sentences` with a list of tags for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.parsing.tagged import TaggedSentence, is_clear_tag, read_tagged
from astral_allennlp.corpus.records.cells import split_tags
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import are_spans
from astral_allennlp.corpus.schemes import write_tags
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Document, place_words

WORD_KEYS = ("sentences", "tokens", "words", "sentence", "text")
TAG_KEYS = ("ner_tags", "tags", "ner", "labels", "label", "ner_labels")
OWN_KEYS = ("tokens", "sentences", "ner_tags")

#: The keys under which a record has its words and its tags.
Keys = tuple[str | None, str | None]


def matches(source: Source, record: FileRecord) -> bool:
    word_key, tag_key = _keys(source, record)
    if word_key is None or tag_key is None:
        return False
    words, tags = record.values[word_key], record.values[tag_key]
    has_spans = are_spans(tags) or any(map(are_spans, tags))
    # An empty list beside words may be one of spans, which only a later record can show.
    is_empty = all(tag == [] for tag in tags)
    return not any(isinstance(w, dict) for w in words) and not has_spans and not is_empty


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    return read_lists(source, records, partial(_keys, source))


def read_lists(
    source: Source, records: Sequence[FileRecord], keys: Callable[[FileRecord], Keys]
) -> Contents:
    """Reads the lists of words and of tags that each record has under its `keys`."""
    tagged = [(record, _sentences(source, record, keys(record))) for record in records]
    for record, sentences in tagged:
        if not sentences:
            source.warn(record.line, "records with no words were left out")
    tagged = [(record, sentences) for record, sentences in tagged if sentences]
    contents = read_tagged(source, [sentences for _, sentences in tagged])
    documents = [
        replace(place_words(document, record.get("text")), fields=record.fields(*keys(record)))
        for (record, _), document in zip(tagged, contents.documents, strict=True)
    ]
    word_key, tag_key = keys(records[0])
    if not source.options.tag_column:
        _warn_of_rivals(source, records, word_key, tag_key)
    return replace(contents, documents=documents, word_column=word_key, tag_column=tag_key)


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    # Every record has the same keys, which tools that load JSON Lines into a table need.
    by_sentence = any(len(document.sentences) > 1 for document in documents)
    with_text = any(document.text != " ".join(document.words) for document in documents)
    for document in documents:
        words = [sentence.words for sentence in document.sentences]
        tags = [write_tags(sentence, scheme) for sentence in document.sentences]
        record = {**document.fields, **({"text": document.text} if with_text else {})}
        if by_sentence:
            yield {**record, "sentences": words, "ner_tags": tags}
        else:
            yield {**record, "tokens": words[0], "ner_tags": tags[0]}


def _keys(source: Source, record: FileRecord) -> Keys:
    word_key = record.key_holding(list, source.options.word_column, WORD_KEYS)
    return word_key, record.key_holding(list, source.options.tag_column, TAG_KEYS)


def _warn_of_rivals(
    source: Source, records: Sequence[FileRecord], word_key: str | None, tag_key: str | None
) -> None:
    """A file may hold a prediction beside the gold tags, and which is meant cannot be told."""
    for record in records:
        for key, value in record.values.items():
            if key in (word_key, tag_key) or "chunk" in key.lower():
                continue
            items = split_tags(value) if value != "O" else []
            cells = [c for each in items for c in (each if isinstance(each, list) else [each])]
            if cells and all(isinstance(cell, str) and is_clear_tag(cell) for cell in cells):
                source.warn_of_rival(record.line, quote(tag_key), "tags", quote(key))
                return


def _sentences(source: Source, record: FileRecord, keys: Keys) -> list[TaggedSentence]:
    word_key, tag_key = keys
    if word_key is None or tag_key is None:
        missing = "words, such as `tokens`" if word_key is None else "tags, such as `ner_tags`"
        raise source.error(record.line, f"the record has no list of {missing}")
    words, tags = record.values[word_key], record.values[tag_key]
    if not all(isinstance(sentence, list) for sentence in words):
        words, tags = [words], [tags]
    elif not all(isinstance(sentence, list) for sentence in tags):
        raise source.error(record.line, f"`{tag_key}` must hold one list for each sentence")
    if len(words) != len(tags):
        raise source.error(record.line, f"{len(words)} sentences have {len(tags)} lists of tags")
    sentences = []
    for own_words, own_tags in zip(words, tags, strict=True):
        if len(own_words) != len(own_tags):
            raise source.error(record.line, f"{len(own_words)} words have {len(own_tags)} tags")
        sentence = TaggedSentence()
        for word, tag in zip(own_words, own_tags, strict=True):
            sentence.add(_text(source, record, word), _text(source, record, tag), record.line)
        sentences += [sentence] if sentence.words else []
    return sentences


def _text(source: Source, record: FileRecord, value: object) -> str:
    if type(value) not in (str, int):
        raise source.error(record.line, f"a word or tag must be a string, not {quote(value)}")
    return str(value)
