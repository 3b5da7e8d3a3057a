"""Relabels a sentence in `en`'s convention, which docs/en.md states."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from more_itertools import split_at

from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.text.document import Sentence, Span, split_nested
from recipes.en.dates import find_dates
from recipes.en.vocabulary import COUNTRIES, POSSESSIVES, is_demonym, is_title

TYPES = frozenset({"DATE", "LOC", "MISC", "ORG", "PER"})

#: Words that contracts capitalise as if they were names.
_PARTIES = frozenset({"borrower", "lender", "bank"})
_LEGAL_FORMS = frozenset({"inc", "ltd", "llc", "corp", "co", "plc", "lp"})
#: In lower case, these say where in a place and are no part of its name: `northern Iraq`.
_DIRECTION = re.compile("(north|south)?(east|west)?(ern)?|central")
_EDGE_MARKS = frozenset('#@,.:;-"“”')


def relabel(sentence: Sentence, labels: Mapping[str, str], known: frozenset[str]) -> Sentence:
    """`labels` maps a corpus's labels to ours, or to `?`. Spans with any other label are dropped.

    So are entities whose type is not `known` in that corpus: its `O` allows them already.
    """
    words = sentence.words
    spans, _ = split_nested(
        revised
        for span in sentence.all_spans
        if span.label in labels
        for revised in _revise(Span(span.start, span.end, labels[span.label]), words)
    )
    spans = _add_dates(spans, words)
    spans += _apart_from(spans, _find_demonyms(words))
    return Sentence(
        words,
        tuple(sorted(span for span in spans if span.label in known)),
        unknown=frozenset(_positions([span for span in spans if span.label == UNKNOWN])),
    )


def _revise(span: Span, words: Sequence[str]) -> Iterator[Span]:
    """What remains of one of a corpus's spans: nothing, one span, or several places."""
    start, end = _trim(span, words)
    name = words[start:end]
    if not name or name[0].startswith("@") or " ".join(name).lower() in _PARTIES:
        return
    if span.label == "DATE":
        # Only a lone number needs the annotators' word that it is a year. Rules find the rest.
        if len(name) == 1 and name[0].isdigit() and len(name[0]) in (3, 4):
            yield Span(start, end, "DATE")
    elif span.label in ("MISC", UNKNOWN) and "".join(name).islower():
        return
    elif is_demonym(name) and (span.label != "PER" or name[-1].endswith("s")):
        yield Span(start, end, "MISC")
    elif span.label == "ORG" and " ".join(name) in COUNTRIES:
        yield Span(start, end, "LOC")
    elif span.label == "PER" and is_title(name[0]):  # `the Pope`, `Duchess of Kent`
        yield Span(start, end, UNKNOWN)
    elif span.label == "LOC":
        places = split_at(range(start, end), lambda i: words[i] == ",")
        yield from (Span(place[0], place[-1] + 1, "LOC") for place in places if place)
    else:
        yield Span(start, end, span.label)


def _trim(span: Span, words: Sequence[str]) -> tuple[int, int]:
    """Leaves out `the`, `'s`, a title, a direction and punctuation, and takes in `Inc`."""
    start, end = span.start, span.end
    articles = ("the",) if span.label in ("MISC", UNKNOWN) else ("the", "The", "THE")
    while start < end and (words[start] in articles or words[start] in _EDGE_MARKS):
        start += 1
    while start < end and (words[end - 1] in POSSESSIVES or words[end - 1] in _EDGE_MARKS):
        end -= 1
    if span.label == "PER":
        while start + 1 < end and is_title(words[start]) and words[start + 1] != "of":
            start += 2 if words[start + 1] == "." else 1
    if span.label == "LOC" and start + 1 < end and words[start + 1].istitle():
        start += bool(_DIRECTION.fullmatch(words[start]))
    if span.label == "ORG":
        after = end + (words[end : end + 1] == (",",))
        if after < len(words) and words[after].lower().removesuffix(".") in _LEGAL_FORMS:
            end = after + 1
    return start, end


def _add_dates(spans: tuple[Span, ...], words: Sequence[str]) -> tuple[Span, ...]:
    """A name outranks a date inside it. A date by rule outranks a year or a `?` inside it."""
    names = tuple(span for span in spans if span.label not in ("DATE", UNKNOWN))
    found = _apart_from(names, find_dates(words))
    settled = names + tuple(span for span in found if span.label == "DATE")
    settled += _apart_from(settled, spans)
    return settled + _apart_from(settled, found)


def _find_demonyms(words: Sequence[str]) -> tuple[Span, ...]:
    runs = (
        Span(start, end, "MISC")
        for end in range(1, len(words) + 1)
        if is_demonym(words[end - 1 : end])
        for start in range(max(0, end - 3), end)
        if words[start] != "-" and is_demonym(words[start:end])
    )
    return split_nested(runs)[0]


def _apart_from(taken: Sequence[Span], candidates: Iterable[Span]) -> tuple[Span, ...]:
    positions = _positions(taken)
    return tuple(span for span in candidates if positions.isdisjoint(range(span.start, span.end)))


def _positions(spans: Sequence[Span]) -> set[int]:
    return {i for span in spans for i in range(span.start, span.end)}
