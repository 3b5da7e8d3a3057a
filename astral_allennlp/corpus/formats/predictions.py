"""What `allennlp predict` writes: `text`, `words`, `tags`, and `entities` with their scores."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from astral_allennlp.corpus.contents import Contents
from astral_allennlp.corpus.formats import tokens
from astral_allennlp.corpus.formats.json_file import Record
from astral_allennlp.corpus.source import Source, quote
from astral_allennlp.text.document import Document


def matches(source: Source, record: Record) -> bool:
    if source.options.tag_column not in (None, "tags"):
        return False
    return _is_error(record) or {"words", "tags", "entities"} <= record.values.keys()


def read(source: Source, records: Sequence[Record]) -> Contents:
    for record in filter(_is_error, records):
        cause = quote(record.values["error"])
        source.warn(record.line, "error records hold no prediction, and were left out", cause)
    tagged = [r for r in records if not _is_error(r) and r.values.get("words") != []]
    if not tagged:
        return Contents([])
    contents = tokens.read(source, [_as_tokens(source, record) for record in tagged])
    documents = [
        replace(_with_scores(document, record), fields=record.fields())
        for document, record in zip(contents.documents, tagged, strict=True)
    ]
    return replace(contents, documents=documents, word_column="words", tag_column="tags")


def _is_error(record: Record) -> bool:
    return "error" in record.values and not record.key("words", "tokens", "sentences", "text")


def _as_tokens(source: Source, record: Record) -> Record:
    """Only the prediction: the input's gold labels may have been passed through beside it."""
    words, tags, given = (record.values.get(key) for key in ("words", "tags", "sentences"))
    if not isinstance(words, list) or not isinstance(tags, list):
        raise source.error(record.line, "a prediction needs lists of `words` and `tags`")
    is_nested = isinstance(given, list) and all(isinstance(each, list) for each in given)
    lengths = [len(sentence) for sentence in given or ()] if is_nested else []
    if sum(lengths) == len(words) == len(tags):
        edges = list(pairwise(accumulate(lengths, initial=0)))
        words, tags = [words[a:b] for a, b in edges], [tags[a:b] for a, b in edges]
    values = {"text": record.get("text"), "words": words, "tags": tags}
    return Record(record.line, values)


def _with_scores(document: Document, record: Record) -> Document:
    entities = record.get("entities")
    scores = {
        entity["token_start"]: float(entity["score"])
        for entity in (entities if isinstance(entities, list) else [])
        if isinstance(entity, dict)
        and isinstance(entity.get("token_start"), int)
        and isinstance(entity.get("score"), int | float)
        and 0 <= entity["score"] <= 1
    }
    sentences, before = [], 0
    for sentence in document.sentences:
        spans = (replace(span, score=scores.get(before + span.start)) for span in sentence.spans)
        sentences.append(replace(sentence, spans=tuple(spans)))
        before += len(sentence.words)
    return replace(document, sentences=tuple(sentences))
