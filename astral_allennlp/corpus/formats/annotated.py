"""What the annotation tools' exports share: raw text, with spans of characters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tqdm import tqdm

from astral_allennlp.corpus.character_spans import Mention, align
from astral_allennlp.corpus.contents import Contents
from astral_allennlp.corpus.formats.json_file import Record
from astral_allennlp.corpus.source import Source, quote
from astral_allennlp.text.tokeniser import Tokeniser


@dataclass(frozen=True)
class Annotated:
    """A record's text and spans, as yet unchecked."""

    record: Record
    text: Any
    spans: Any
    #: The user's own that lie deeper than the record's top level.
    fields: Mapping[str, Any] = field(default_factory=dict)


def find_spans(source: Source, records: Sequence[Record], *usual: str) -> list[Any]:
    """Each record's spans: under `tag_column`, or else the first `usual` key that the file uses."""
    if source.options.tag_column:
        return [record.get(source.options.tag_column) for record in records]
    used = [name for name in usual if any(_are_spans(record.get(name)) for record in records)]
    keys = [record.key(*used, *usual) for record in records]
    for record, key in zip(records, keys, strict=True):
        rivals = (other for other, value in record.values.items() if _are_spans(value))
        if key and (rival := next((other for other in rivals if other != key), None)):
            source.warn(
                record.line,
                f"{quote(key)} was read as the spans, but {quote(rival)} could be; "
                "choose with the `tag_column` option (--tag-column)",
            )
    return [record.get(key) for record, key in zip(records, keys, strict=True)]


def _are_spans(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        given = Record(0, first)
        return bool(given.key("start", "start_offset") and given.key("label", "labels", "type"))
    return isinstance(first, list) and [type(part) for part in first[:3]] == [int, int, str]


def read_annotated(source: Source, texts: Sequence[Annotated]) -> Contents:
    tokeniser = Tokeniser(source.options.language or Tokeniser.language)
    if (key := source.options.tag_column) and texts and all(t.spans is None for t in texts):
        raise source.error(None, f"no record has the key {quote(key)}, given as `tag_column`")
    documents = []
    for each in tqdm(texts, "Tokenising", unit=" texts", delay=3, leave=False):
        line = each.record.line
        if not isinstance(each.text, str):
            raise source.error(line, f"`text` must be a string, not {quote(each.text)}")
        if not isinstance(each.spans, list | None):
            raise source.error(line, f"the spans must be a list, not {quote(each.spans)}")
        mentions = [m for span in each.spans or [] for m in _mentions(source, line, span)]
        document = align(source, line, each.text, mentions, tokeniser)
        if document.sentences:
            own = [key for key, value in each.record.values.items() if value is each.text]
            fields = each.record.fields(*own, source.options.tag_column)
            documents.append(replace(document, fields={**each.fields, **fields}))
        else:
            source.warn(line, "records with no words were left out")
    return Contents(documents, tokeniser=tokeniser)


def _mentions(source: Source, line: int, span: Any) -> list[Mention]:
    start = end = labels = text = None
    if isinstance(span, list) and len(span) >= 3:
        start, end, labels = span[:3]
    elif isinstance(span, dict):
        given = Record(line, span)
        start, end = given.get("start", "start_offset"), given.get("end", "end_offset")
        labels, text = given.get("label", "labels", "type"), given.get("text")
    start, end = _whole_number(start), _whole_number(end)
    if start is None or end is None or labels in (None, "", []):
        raise source.error(line, f"a span needs a start, an end and a label, unlike {quote(span)}")
    return [
        Mention(start, end, _label(source, line, label), text if isinstance(text, str) else None)
        for label in (labels if isinstance(labels, list) else [labels])
    ]


def _whole_number(value: Any) -> int | None:
    """Tools that pass through a table write 3 as 3.0 or "3"."""
    digits = str(value).removesuffix(".0") if isinstance(value, int | float | str) else ""
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 20 else None


def _label(source: Source, line: int, label: Any) -> str:
    if isinstance(label, str) and label.strip():
        return label.strip()
    names = source.options.labels or ()
    if type(label) is int and 0 <= label < len(names):
        return names[label]
    advice = "; name types 0, 1, 2... with the `labels` option" if type(label) is int else ""
    raise source.error(line, f"the label {quote(label)} is not a name{advice}")
