"""Turns what a Python caller passes into records, and notices the usual slips."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.messages import warn_once

#: Raw text, one sentence's words, a document's sentences of words, or a JSON record.
Input = str | Sequence[str] | Sequence[Sequence[str]] | Mapping[str, Any]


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


def warn_of_many_texts(text: object) -> None:
    """`tagger([text1, text2])` is valid, and would tag each whole text as one word."""
    if _is_list(text) and _holds_texts(text):
        warn_once(
            "A list of strings is read as the words of one sentence, but these look like whole "
            "texts. To tag each of them, call tagger.pipe(texts)."
        )


def check_text_with_context(text: object) -> None:
    """Catches the `(text, context)` pairs that spaCy's `pipe` takes. Ours would read two words."""
    if not _is_list(text):
        return
    advice = "To keep an id with a text, give pipe a record: {'text': text, 'id': id}."
    if len(text) == 2 and isinstance(text[0], str) and not isinstance(text[1], str):
        warn_once(f"pipe does not take (text, context) pairs. {advice}")
        raise AstralError(f"a pair of a text and its context is not a list of words. {advice}")
    if _holds_texts(text):
        warn_once(
            "pipe reads a tuple or a list as the words of one sentence, but this one seems to "
            f"hold a whole text. {advice}"
        )


def warn_of_a_table(texts: object) -> None:
    """Iterating over a DataFrame gives the names of its columns."""
    if hasattr(texts, "columns"):
        warn_once(
            "pipe was given a whole table, and so tags the names of its columns. Call "
            'tagger.pipe(frame["text"]), or tagger.tag_column(frame, "text").'
        )


def _holds_texts(words: Sequence[Any]) -> bool:
    """Whether half of them or more look like texts. The odd word, as `New York`, has a space."""
    texts = [word for word in words if isinstance(word, str) and _reads_as_a_text(word)]
    return bool(texts) and 2 * len(texts) >= len(words)


def _reads_as_a_text(word: str) -> bool:
    # Chinese and Japanese have no spaces, but no word holds their commas or full stops.
    return len(word.split(maxsplit=1)) > 1 or (
        len(word) > 4 and not {*"，。、！？"}.isdisjoint(word)
    )


def _is_list(value: object) -> TypeGuard[Sequence[Any]]:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)
