"""Finds the other mentions of names that are known to be in a document."""

from collections.abc import Iterable, Iterator

import regex

from astral_allennlp.text.document import Span
from astral_allennlp.text.phrases import PhraseMatcher

_PERSON = regex.compile(r"(?i)(per|pers|person|people|persname|name|patient)\b")
_NAME_PART = regex.compile(r"\p{L}[\p{L}\p{M}]+")
#: Parts of a name that say nothing alone, and are common words.
_GENERIC_PARTS = frozenset(
    {"mr", "mrs", "ms", "miss", "dr", "prof", "sir", "st", "jr", "sr", "the", "of", "and"}
    | {"de", "la", "le", "da", "di", "del", "van", "von", "der", "al", "el", "bin"}
)
#: A lower-case word beside one of these is part of an address, a handle or a file's name.
_IN_AN_ADDRESS = regex.compile(r"(?<=[@#_/\\]|\w\.)|\w+(?:[@_/\\]|\.\w)")


def is_person(label: str) -> bool:
    return _PERSON.match(label) is not None


def name_parts(name: str) -> list[str]:
    """`Anne`, `Marie` and `Wells`, of `Dr Anne-Marie de Wells`."""
    return [part for part in _NAME_PART.findall(name) if part.casefold() not in _GENERIC_PARTS]


def _is_specific(phrase: str) -> bool:
    """An initial, a title or a small number would match much that is no mention of anything."""
    shortest = 5 if phrase.isdigit() else 2
    return len(phrase) >= shortest and phrase.casefold() not in _GENERIC_PARTS


class Mentions:
    """Any name is sought whole. A person's is also sought part by part: `Wells`, in `Wells-led`."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        """`names` are (name, type) pairs."""
        self._matcher: PhraseMatcher[str] = PhraseMatcher(ignore_case=True)
        self._spellings: set[str] = set()
        for name, label in names:
            phrases = [name, *name_parts(name)] if is_person(label) else [name]
            for phrase in filter(_is_specific, phrases):
                self._matcher.add(phrase, label)
                self._spellings.add(phrase)

    def find(self, text: str) -> Iterator[Span]:
        for start, end, label in self._matcher.find(text):
            mention = text[start:end]
            # Will Smith is no reason to take out the verb `will`.
            is_ordinary_word = mention.islower() and mention.isalpha()
            if (
                not is_ordinary_word
                or mention in self._spellings
                or _IN_AN_ADDRESS.match(text, start)
            ):
                yield Span(start, end, label, score=0.0)
