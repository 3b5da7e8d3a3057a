"""Completes the addresses that the rules miss and the model half finds, as in `[LOC] 61`."""

from collections.abc import Iterable, Iterator

import regex

from astral_allennlp.tagging.redaction.mentions import is_person
from astral_allennlp.text.document import Span

_NUMBER = r"(?!(?:1[89]|20)\d\d\b)\d{1,4}\p{L}?"
#: Both are matched at an edge of the name, and the first reads backwards from there.
_NUMBER_BEFORE = regex.compile(rf"(?r)(?<![\w\p{{Sc}}.,:/-]){_NUMBER} ")
_NUMBER_AFTER = regex.compile(
    rf"(?: |, (?=\d{{3}})){_NUMBER}(?![\w%]|[.,:/-]\d| (?!(?:and|in|at|for|is|to|with)\b)\p{{Ll}})"
)
_PLACES = ("LOC", "GPE", "LOCATION", "FAC")
#: Streets are named after people and firms. But `12 Apple` may be a count, where `1386` is not.
_DIGITS_BESIDE_OTHERS = 3


def with_house_numbers(text: str, names: Iterable[Span]) -> Iterator[Span]:
    """An ADDRESS for each of the model's `names` that has a bare number beside it."""
    for name in names:
        if name.label not in (*_PLACES, "ORG") and not is_person(name.label):
            continue
        numbers = _NUMBER_BEFORE.match(text, 0, name.start), _NUMBER_AFTER.match(text, name.end)
        for number in filter(None, numbers):
            is_long = "," not in number[0] and len(number[0].strip()) >= _DIGITS_BESIDE_OTHERS
            if name.label in _PLACES or is_long:
                start, end = min(name.start, number.start()), max(name.end, number.end())
                yield Span(start, end, "ADDRESS", name.score)
