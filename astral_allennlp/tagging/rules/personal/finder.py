"""Runs the recognisers in turn: exact forms, then any other number, then postal addresses."""

from collections.abc import Iterator, Sequence
from functools import cache

import regex

from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.tagging.rules.personal.addresses import AddressFinder
from astral_allennlp.tagging.rules.personal.characters import (
    blank_out,
    plain_characters,
    without_unspaced_letters,
)
from astral_allennlp.tagging.rules.personal.cues import Cue, CueFinder
from astral_allennlp.tagging.rules.personal.numbers import find_numbers
from astral_allennlp.tagging.rules.personal.recognisers import Recogniser, read_recogniser
from astral_allennlp.text.document import Span
from astral_allennlp.text.escapes import unescape

#: Where two kinds match the very same characters, the earlier one names them.
KINDS = (
    *("email", "url", "ip", "date", "account", "card", "phone", "id"),
    *("secret", "handle", "address", "name", "harmless"),
)
_TRAILING = ".,;:!?'\"*_ "
_BRACKETS = {")": "(", "]": "[", "}": "{"}
#: A house number and a postcode have fewer digits than this, even side by side.
_PHONE_DIGITS = 10
_DIGIT = regex.compile(r"\d")


class PersonalFinder:
    def __init__(self) -> None:
        self.recognisers = tuple(map(read_recogniser, KINDS))
        self.addresses = AddressFinder()
        self._cues = CueFinder(self.recognisers)

    def find(self, text: str) -> list[Span]:
        plain = plain_characters(text)
        cues = self._cues.find(plain)
        spaced = without_unspaced_letters(plain)
        exact = list(self._exact_forms(plain, spaced))
        announced = list(_announced(spaced, cues))
        rest = blank_out(spaced, exact)
        numbers = list(find_numbers(rest, cues, self.recognisers)) if _DIGIT.search(rest) else []
        phones = (
            span
            for span in numbers
            if span.label in ("PHONE", "CARD")
            and len(_DIGIT.findall(rest, span.start, span.end)) >= _PHONE_DIGITS
        )
        addresses = self.addresses.find(blank_out(rest, phones))
        labels: dict[tuple[int, int], Span] = {}
        for span in (*exact, *announced, *addresses, *numbers):
            if span.label != OUTSIDE and span.start < span.end:
                labels.setdefault((span.start, span.end), span)
        return list(labels.values())

    def _exact_forms(self, plain: str, spaced: str) -> Iterator[Span]:
        for recogniser in self.recognisers:
            if recogniser.needs.search(spaced):
                searches = [pattern.finditer(spaced) for pattern in recogniser.patterns]
                if plain != spaced:
                    searches += [
                        pattern.finditer(plain) for pattern in recogniser.unspaced_patterns
                    ]
                yield from (_span(match, recogniser) for search in searches for match in search)


@cache
def _finder() -> PersonalFinder:
    return PersonalFinder()


def find_personal(text: str) -> list[Span]:
    """Every identifier, in no order. One may overlap another, as an address in a link does.

    >>> [(span.start, span.end, span.label) for span in find_personal("my PIN is 4471")]
    [(10, 14, 'SECRET')]
    """
    spans = _finder().find(text)
    if plain := unescape(text):
        # An escape is a part of a link or a password, which `%20` read as a space would cut.
        spans = [span for span in spans if span.label in ("URL", "SECRET")]
        spans = [*dict.fromkeys([*map(plain.original_span, _finder().find(plain.text)), *spans])]
    return spans


def personal_labels() -> set[str]:
    return {recogniser.label for recogniser in _finder().recognisers} - {OUTSIDE}


def _announced(text: str, cues: Sequence[Cue]) -> Iterator[Span]:
    # A cue inside a pattern's last match is not tried with it, or the text would be read again.
    read_up_to: dict[regex.Pattern[str], int] = {}
    for cue in cues:
        for recogniser, announced in cue.meaning.announces:
            pattern = announced.pattern
            if cue.end >= read_up_to.get(pattern, 0) and (match := pattern.match(text, cue.end)):
                read_up_to[pattern] = match.end()
                yield _span(match, recogniser)


def _span(match: regex.Match[str], recogniser: Recogniser) -> Span:
    """The match, less the punctuation of the sentence around it."""
    start, end = match.span("value" if "value" in match.re.groupindex else 0)
    text = match.string
    unopened = {
        closer: text.count(closer, start, end) - text.count(opener, start, end)
        for closer, opener in _BRACKETS.items()
    }
    while end > start:
        last = text[end - 1]
        if unopened.get(last, 0) > 0:
            unopened[last] -= 1
        elif last not in _TRAILING or last in recogniser.keeps:
            break
        end -= 1
    return Span(start, end, recogniser.label, 1.0)
