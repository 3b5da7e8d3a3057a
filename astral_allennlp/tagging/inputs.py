"""Turns what a Python caller passes into records, and notices the usual slips."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeGuard

from more_itertools import collapse

from astral_allennlp.errors import AstralError, quote

#: Raw text, one sentence's words, a document's sentences of words, or a JSON record.
Input = str | Sequence[str] | Sequence[Sequence[str]] | Mapping[str, Any]

_FOR_MANY = "To tag many, call tagger.pipe(texts)."
_FOR_A_TABLE = 'Call tagger.tag_column(frame, "text"), or tagger.pipe(frame["text"]).'
_FOR_WORDS = "If they are words, give a record: {'tokens': words}."


def as_record(text: object) -> Mapping[str, Any]:
    if isinstance(text, str):
        return {"text": text}
    if isinstance(text, Mapping):
        return text
    if not _is_list(text):
        raise AstralError(
            "a tagger takes a string, a list of words, a list of such lists or a record, "
            f"not the {type(text).__name__} {quote(text)}"
        )
    if any(map(_is_list, text)):
        return {"sentences": [list(each) if _is_list(each) else each for each in text]}
    return {"tokens": list(text)}


def check_one_text(text: object) -> None:
    """`tagger([text1, text2])` would tag each whole text as one word."""
    if hasattr(text, "columns"):
        raise AstralError(f"A tagger takes one text, not a table. {_FOR_A_TABLE}")
    is_many = isinstance(text, Iterable) and not isinstance(text, Sequence | Mapping)
    if is_many or _is_list(text) and any(isinstance(each, Mapping) for each in text):
        raise AstralError(f"A tagger takes one text. {_FOR_MANY}")
    if _is_list(text) and _holds_texts(text):
        raise AstralError(
            "A list of strings is read as the words of one sentence, but these look like whole "
            f"texts. {_FOR_MANY} {_FOR_WORDS}"
        )


def check_many_texts(texts: object) -> None:
    """Iterating over a string gives its letters, and over a table the names of its columns."""
    if isinstance(texts, str | Mapping):
        raise AstralError("pipe takes many texts. For one, call the tagger itself.")
    if hasattr(texts, "columns"):
        raise AstralError(f"pipe takes texts, not a table. {_FOR_A_TABLE}")


def check_text_with_context(text: object) -> None:
    """Catches the `(text, context)` pairs that spaCy's `pipe` takes. Ours would read two words."""
    if not _is_list(text):
        return
    advice = "To keep an id with a text, give pipe a record: {'text': text, 'id': id}."
    if len(text) == 2 and isinstance(text[0], str) and not isinstance(text[1], str):
        raise AstralError(f"a pair of a text and its context is not a list of words. {advice}")
    if _holds_texts(text):
        raise AstralError(
            "pipe reads a tuple or a list as the words of one sentence, but this one seems to "
            f"hold a whole text. {advice} {_FOR_WORDS}"
        )


def _holds_texts(words: Sequence[Any]) -> bool:
    """Whether half of them or more look like texts. The odd word, as `New York`, has a space."""
    words = list(collapse(words, levels=1))  # a document's sentences, or rows of texts
    texts = [word for word in words if isinstance(word, str) and _reads_as_a_text(word)]
    return bool(texts) and 2 * len(texts) >= len(words)


def _reads_as_a_text(word: str) -> bool:
    # Chinese and Japanese have no spaces, but no word holds their commas or full stops.
    return len(word.split(maxsplit=1)) > 1 or (
        len(word) > 4 and not {*"，。、！？"}.isdisjoint(word)
    )


def _is_list(value: object) -> TypeGuard[Sequence[Any]]:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)
