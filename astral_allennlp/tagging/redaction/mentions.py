"""Finds the other mentions of names that are known to be in a document."""

from collections.abc import Iterable, Iterator
from unicodedata import normalize

import regex

from astral_allennlp.text.document import Span
from astral_allennlp.text.escapes import unescape
from astral_allennlp.text.phrases import PhraseMatcher

_PERSON = regex.compile(r"(?i)(per|pers|person|people|persname|name|patient)\b")
_NAME_PART = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_MARKS = regex.compile(r"\p{M}+")
#: Parts of a name that say nothing alone, and are common words.
_GENERIC_PARTS = frozenset(
    {"mr", "mrs", "ms", "miss", "dr", "prof", "sir", "st", "jr", "sr", "the", "of", "and"}
    | {"de", "la", "le", "da", "di", "del", "van", "von", "der", "al", "el", "bin"}
)
#: In characters. A longer span is a run of doubtful words, so only its parts are sought.
_MAX_NAME_LENGTH = 200
#: What marks a run of characters as an address, a handle or a file's name, and not as prose.
_ADDRESS_SIGN = regex.compile(r"[@#_/\\\d]|\w\.\w\w|\p{Ll}\p{Lu}|\w-\w+-\w")
#: The words of an address: `JohnWells2021` has `John` and `Wells`.
_ADDRESS_WORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})")


def is_person(label: str) -> bool:
    return _PERSON.match(label) is not None


def name_parts(name: str) -> list[str]:
    """`Anne`, `Marie` and `Wells`, of `Dr Anne-Marie de Wells`."""
    return [part for part in _NAME_PART.findall(name) if part.casefold() not in _GENERIC_PARTS]


def fold(word: str) -> str:
    """Without capitals or accents, as a name is written in an address."""
    if word.isascii():
        return word.lower()
    return _MARKS.sub("", normalize("NFKD", word)).casefold().replace("’", "'")


class Mentions:
    """Any name is sought whole. A person's is also sought in parts: `Wells`, in `Wells-led`."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        """`names` are (name, type) pairs."""
        self._matcher: PhraseMatcher[str] = PhraseMatcher(fold)
        self._spellings: set[str] = set()
        self._address_words: dict[str, str] = {}
        for name, label in names:
            phrases = [name, *name_parts(name)] if is_person(label) else [name]
            for phrase in filter(_is_specific, phrases):
                self._matcher.add(phrase, label)
                self._spellings.add(phrase)
                if not any(map(str.isdigit, phrase)):  # the letters of `ref4471` are no name
                    letters = "".join(filter(str.isalpha, fold(phrase)))
                    self._address_words.setdefault(letters, label)

    def find(self, text: str) -> Iterator[Span]:
        if self._spellings and (plain := unescape(text)):
            return map(plain.original_span, self._find(plain.text))
        return self._find(text)

    def _find(self, text: str) -> Iterator[Span]:
        matches = list(self._matcher.find(text))
        starts, ends = {start for start, _, _ in matches}, {end for _, end, _ in matches}
        for start, end, label in matches:
            mention = text[start:end]
            # Will Smith is no reason to take out the verb `will`, nor Ed Li the code `LI-2041`.
            may_be_another_word = mention.isalpha() and (mention.islower() or len(mention) < 3)
            # But two parts side by side, as in `smith, will`, are a name in any letter case.
            has_neighbour = {end + 1, end + 2} & starts or {start - 1, start - 2} & ends
            if not may_be_another_word or has_neighbour or mention in self._spellings:
                yield Span(start, end, label, score=0.0)
        for run in regex.finditer(r"\S+", text) if self._address_words else ():
            for word in _ADDRESS_WORD.finditer(run[0]) if _ADDRESS_SIGN.search(run[0]) else ():
                if found := self._type_in_address(fold(word[0])):
                    yield Span(run.start() + word.start(), run.start() + word.end(), found, 0.0)

    def _type_in_address(self, word: str) -> str | None:
        """An address may run two parts of a name together, or a part and an initial: `jwells`."""
        known = self._address_words
        if not 2 < len(word) <= _MAX_NAME_LENGTH:
            return None
        if word in known:
            return known[word]
        for cut in range(1, len(word)):
            shorter, longer = sorted((word[:cut], word[cut:]), key=len)
            if longer in known and (shorter in known or (len(shorter) == 1 and len(longer) > 3)):
                return known[longer]
        return None


def _is_specific(phrase: str) -> bool:
    """An initial, a title or a small number would match much that is no mention of anything."""
    shortest = 4 if phrase.isdigit() else 2
    return shortest <= len(phrase) <= _MAX_NAME_LENGTH and phrase.casefold() not in _GENERIC_PARTS
