"""The JSON records that a tagger takes."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.text.document import Document, place_words

#: A document may be of any length, but a sentence is held in memory whole.
MAX_SENTENCE_WORDS = 50_000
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


def read_record(record: object, tokeniser: Tokenise, text_key: str | None = None) -> Document:
    """The record's text as a document, whose `fields` are the rest of the record.

    The text is under `text_key` if that is given, as it is for a table's row, where an empty cell
    is an empty text. Otherwise the record's shape says where the text is.
    """
    if not isinstance(record, Mapping):
        raise AstralError(f"a record must be a JSON object, not {quote(record)}")
    if text_key is None:
        key = _content_key(record)
        document = _read_content(key, record, tokeniser)
        # A result's `words` is flat, so `sentences` stays: nothing else says where they end.
        left_out = [] if key == "sentences" else [key]
    else:
        document, left_out = tokeniser(_cell(record, text_key)), []
    longest = max((len(sentence.words) for sentence in document.sentences), default=0)
    if longest > MAX_SENTENCE_WORDS:
        raise AstralError(
            f"a sentence has {longest:,} words, and the limit is {MAX_SENTENCE_WORDS:,}; "
            "part it with full stops or blank lines"
        )
    if text_key == "text" or _repeats(record.get("text"), document.text):
        left_out.append("text")
    if "words" in record and _repeats(record["words"], document.words):
        left_out.append("words")
    return replace(document, fields={k: v for k, v in record.items() if k not in left_out})


def moved_aside(fields: Mapping[str, Any], written: Collection[str]) -> dict[str, Any]:
    """A record's own fields, with `input_` before any name that the output would overwrite."""
    kept = {}
    for key, value in fields.items():
        name = key
        while name in written or (name != key and name in fields):
            name = f"input_{name}"
        kept[name] = value
    return kept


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
