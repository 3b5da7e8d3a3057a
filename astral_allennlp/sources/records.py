"""The JSON records that a tagger takes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from more_itertools import flatten

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.text.document import Document, place_words

#: A document may be of any length, but a sentence is held in memory whole.
MAX_SENTENCE_WORDS = 50_000
#: Of the lists and objects in a record. Whatever copies or writes one recurses this far.
MAX_DEPTH = 100
#: In the order of preference, for a record that has several.
_SHAPES = {
    "sentences": "a list of lists of strings",
    "tokens": "a list of strings",
    "text": "a string",
    "sentence": "a string",
}
TEXT_KEYS = tuple(_SHAPES)

#: Splits raw text into a document, as a `Tokeniser` does.
Tokenise = Callable[[str], Document]


@dataclass(frozen=True)
class TextColumns:
    """A record with several texts to tag, each under its own name."""

    texts: Mapping[str, Document]
    #: The whole record, with those texts.
    fields: Mapping[str, Any]


def texts_of(record: Document | TextColumns) -> Mapping[str, Document]:
    return record.texts if isinstance(record, TextColumns) else {"text": record}


def read_record(record: object, tokeniser: Tokenise, text_key: str | None = None) -> Document:
    """The record's text as a document, whose `fields` are the rest of the record.

    The text is under `text_key` if that is given, as it is for a table's row, where an empty cell
    is an empty text. Otherwise the record's shape says where the text is.
    """
    record = _checked(record)
    if text_key is None:
        key = _content_key(record)
        document = _read_content(key, record, tokeniser)
        # A result's `words` is flat, so `sentences` stays: nothing else says where they end.
        left_out = [] if key == "sentences" else [key]
    else:
        document, left_out = tokeniser(_cell(record, text_key)), []
    if text_key == "text" or _repeats(record.get("text"), document.text):
        left_out.append("text")
    if "words" in record and _repeats(record["words"], document.words):
        left_out.append("words")
    fields = {key: value for key, value in record.items() if key not in left_out}
    return replace(within_limit(document), fields=fields)


def read_columns(record: object, tokeniser: Tokenise, text_keys: Sequence[str]) -> TextColumns:
    record = _checked(record)
    texts = {key: within_limit(tokeniser(_cell(record, key))) for key in text_keys}
    return TextColumns(texts, record)


def within_limit(document: Document) -> Document:
    longest = max((len(sentence.words) for sentence in document.sentences), default=0)
    if longest > MAX_SENTENCE_WORDS:
        raise AstralError(
            f"a sentence has {longest:,} words, and the limit is {MAX_SENTENCE_WORDS:,}; "
            "part it with full stops or blank lines"
        )
    return document


def moved_aside(fields: Mapping[str, Any], written: Collection[str]) -> dict[str, Any]:
    """A record's own fields, with `input_` before any name that the output would overwrite."""
    kept = {}
    for key, value in fields.items():
        name = key
        while name in written or (name != key and name in fields):
            name = f"input_{name}"
        kept[name] = value
    return kept


def _checked(record: object) -> Mapping[str, Any]:
    level: list[Any] = [dict(record) if isinstance(record, Mapping) else record]
    for _ in range(MAX_DEPTH + 1):
        # By id, since a Python object may hold another many times, or itself.
        nested = {id(each): each for each in level if isinstance(each, dict | list | tuple)}
        level = list(flatten(v.values() if isinstance(v, dict) else v for v in nested.values()))
        if not level:
            break
    else:
        raise AstralError(f"the record is nested more than {MAX_DEPTH} deep")
    if not isinstance(record, Mapping):
        raise AstralError(f"a record must be a JSON object, not {quote(record)}")
    return record


def _repeats(field: object, ours: object) -> bool:
    return isinstance(field, type(ours)) and field == ours


def _cell(row: Mapping[str, Any], column: str) -> str:
    if column not in row:
        raise AstralError(f"the record has no {quote(column)}; its keys are {quote(list(row))}")
    if not isinstance(cell := row[column], str | None):
        raise AstralError(f"{quote(column)} must hold text, not {quote(cell)}")
    return cell or ""


def _read_content(key: str, record: Mapping[str, Any], tokeniser: Tokenise) -> Document:
    value = record[key]
    if not _is_usable(key, value):
        raise AstralError(f'"{key}" must be {_SHAPES[key]}, not {quote(value)}')
    if isinstance(value, str):
        return tokeniser(value)
    document = Document.from_words(filter(None, [value] if key == "tokens" else value))
    # Offsets then index the record's own text, if it has one.
    return place_words(document, record.get("text"))


def _content_key(record: Mapping[str, Any]) -> str:
    """The key that holds the record's text."""
    keys = [key for key in _SHAPES if key in record]
    if not keys:
        raise AstralError(
            f'a record needs "text", "tokens" or "sentences"; its keys are {quote(list(record))}'
        )
    # Annotation tools put objects or null under "tokens", beside a "text" that is fit to tag.
    usable = [key for key in keys if _is_usable(key, record[key])]
    return next((key for key in usable if any(record[key])), (usable or keys)[0])


def _is_usable(key: str, value: object) -> bool:
    if key == "sentences":
        return isinstance(value, list) and all(is_list_of(str, words) for words in value)
    return is_list_of(str, value) if key == "tokens" else isinstance(value, str)


def is_list_of(kind: type, value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
