"""Finds a record's list of spans, and reads each span in any of the shapes that tools write."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from astral_allennlp.corpus.parsing.annotated import read_annotated
from astral_allennlp.corpus.parsing.offsets import CHARACTERS, AnnotatedText, Convention
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.errors import quote
from astral_allennlp.sources.records import is_list_of
from astral_allennlp.text.document import Document, Span, place_words

_TEXT_KEYS = ("text", "data", "sentence", "content", "full_text")
START_KEYS = ("start", "start_offset", "start_char", "start_position", "begin")
_END_KEYS = ("end", "end_offset", "end_char", "end_position")
_PAIR_KEYS = ("span", "offsets", "offset")
_QUOTE_KEYS = ("text", "mention", "word", "value", "surface", "entity_value")
_LABEL_KEYS = ("label", "labels", "type", "tag", "entity_type", "entity_group")
NO_SPANS = "records with no list of spans were read as unknown; an empty list says there are none"


def text_key(source: Source, record: FileRecord) -> str | None:
    """The key under which the record has its raw text."""
    return record.key_holding(str, source.options.word_column, _TEXT_KEYS)


def are_spans(value: Any) -> bool:
    """Whether it is a list of spans, judged by its first item."""
    if not isinstance(value, list) or not value:
        return False
    start, end, label = _parts(value[0])
    if isinstance(value[0], list):  # a sentence's words or numbered tags are a list too
        return type(start) is type(end) is int and isinstance(label, str)
    return None not in (start, label)


def find_span_keys(source: Source, records: Sequence[FileRecord], *usual: str) -> list[str | None]:
    """The key of each record's spans: `tag_column`, or the first `usual` key that the file uses."""
    if given := source.options.tag_column:
        keys = [record.key(given) for record in records]
        if not any(keys):
            raise source.error(None, f"no record has the key {quote(given)}, given as `tag_column`")
        return keys
    used = [name for name in usual if any(are_spans(record.get(name)) for record in records)]
    keys = [record.key(*used, *usual) for record in records]
    for record, key in zip(records, keys, strict=True):
        rivals = (name for name, value in record.values.items() if name != key and are_spans(value))
        if key and (rival := next(rivals, None)):
            source.warn_of_rival(record.line, quote(key), "spans", quote(rival))
    return keys


def read_span_lists(
    source: Source,
    records: Sequence[FileRecord],
    keys: Sequence[str | None],
    usual: Convention = CHARACTERS,
) -> Contents:
    """Reads each record's raw text with the spans under its key."""
    texts = []
    for record, key in zip(records, keys, strict=True):
        if key is None:
            source.warn(record.line, NO_SPANS)
        texts.append(replace(read_text(source, record, record.get(key), key), partial=key is None))
    # A model's output has a score on every span, and a person's labels do not.
    scores = [span.score for text in texts for span in text.spans]
    return read_annotated(source, texts, usual, predicted=bool(scores) and None not in scores)


def read_text(source: Source, record: FileRecord, items: Any, key: str | None) -> AnnotatedText:
    """The record's raw text with `items` as its spans, which came from under `key`."""
    own_key = text_key(source, record)
    if own_key is None:
        name = source.options.word_column or "text"
        raise source.error(record.line, f"`{name}` must be a string, not {quote(record.get(name))}")
    text = record.values[own_key]
    spans, quotes = read_spans(source, record.line, items)
    words, tokens = record.get("tokens", "words"), None
    if is_list_of(str, words):
        placed = place_words(Document.from_words([words]), text)
        tokens = placed.sentences[0].offsets if placed.text == text else None
    return AnnotatedText(record.line, text, spans, quotes, tokens, record.fields(own_key, key))


def read_spans(source: Source, line: int, items: Any) -> tuple[list[Span], dict[Span, str]]:
    """The spans with their offsets as written, and the text that the file quotes for each."""
    if not isinstance(items, list | None):
        raise source.error(line, f"the spans must be a list, not {quote(items)}")
    spans, quotes = [], {}
    for item in items or []:
        start, end, labels = _parts(item)
        start, end = whole_number(start), whole_number(end)
        if start is None or end is None or labels in (None, "", []):
            cause = f"a span needs a start, an end and a label, unlike {quote(item)}"
            raise source.error(line, cause)
        details = FileRecord(line, item if isinstance(item, dict) else {})
        quoted = details.get(*_QUOTE_KEYS)
        for label in labels if isinstance(labels, list) else [labels]:
            spans.append(Span(start, end, _label_name(source, line, label), score_of(details)))
            if isinstance(quoted, str) and quoted.strip():
                quotes[spans[-1]] = quoted
    return spans, quotes


def score_of(span: FileRecord) -> float | None:
    score = span.get("score")
    return float(score) if type(score) in (int, float) and 0 <= score <= 1 else None


def whole_number(value: Any) -> int | None:
    """Tools that pass through a table write 3 as 3.0 or "3"."""
    digits = str(value).removesuffix(".0") if isinstance(value, int | float | str) else ""
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 20 else None


def _parts(item: Any) -> tuple[Any, Any, Any]:
    """A span's start, end and label, each None if it is missing."""
    start = end = label = pair = None
    if isinstance(item, dict):
        given = FileRecord(0, item)
        start, end = given.get(*START_KEYS), given.get(*_END_KEYS)
        label, pair = given.get(*_LABEL_KEYS), given.get(*_PAIR_KEYS)
    elif isinstance(item, list) and len(item) >= 3:
        start, end, label = item[:3]
    elif isinstance(item, list) and len(item) == 2:
        pair, label = item
    if start is None and isinstance(pair, list) and len(pair) == 2:
        start, end = pair
    return start, end, label


def _label_name(source: Source, line: int, label: Any) -> str:
    if isinstance(label, str) and label.strip():
        return label.strip()
    names = source.options.labels or ()
    if type(label) is int and 0 <= label < len(names):
        return names[label]
    advice = "; name types 0, 1, 2... with the `labels` option" if type(label) is int else ""
    raise source.error(line, f"the label {quote(label)} is not a name{advice}")
