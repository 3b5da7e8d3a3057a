"""Turns all that was found in a text, which overlaps, into the stretches to replace."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.sources.documents.contents import PAGE_BREAK
from astral_allennlp.text.document import Span

_TRIMMED = regex.compile(r"[^\W_](?:[^\0]*[^\W_])?")
_WITHIN_A_PAGE = regex.compile(rf"\S(?:[^{PAGE_BREAK}]*\S)?")


def merge(
    text: str, matches: Sequence[Span], names: Sequence[Span], others: Iterable[Span] = ()
) -> list[Span]:
    """Joins spans that overlap, and neighbours of one type, and leaves out what a rule spares.

    `matches` are the rules', and `names` the model's. Each of those is whole, so two of them stay
    apart though they are neighbours. `others` may be parts of names.
    """
    spared = [span for span in matches if span.label == OUTSIDE]
    matches = [span for span in matches if span.label != OUTSIDE]
    whole = [*matches, *names]
    starts, ends = {span.start for span in whole}, {span.end for span in whole}
    groups: list[list[Span]] = []
    end = 0
    for span in sorted([*whole, *others], key=lambda span: (span.start, -span.end)):
        is_neighbour = (
            groups
            and span.label == groups[-1][0].label
            and span.start - end < 2
            and text[end : span.start] in ("", " ", "-")
            and not (end in ends and span.start in starts)
        )
        if groups and (span.start < end or is_neighbour):
            groups[-1].append(span)
        else:
            groups.append([span])
        end = max(end, span.end)
    ruled = set(matches)

    def claim(span: Span) -> int:
        """A group takes its longest's type. A rule is surer of a type, so it counts double."""
        return (span.end - span.start) * (2 if span in ruled else 1)

    merged = [
        replace(max(group, key=claim), start=group[0].start, end=max(span.end for span in group))
        for group in groups
    ]
    hidden = _around_spared(text, merged, spared, matches) if spared else merged
    return [piece for span in hidden for piece in _on_each_page(text, span)]


def _on_each_page(text: str, span: Span) -> list[Span]:
    """A page break is never hidden, since the pages of a document are counted by them."""
    if PAGE_BREAK not in text[span.start : span.end]:
        return [span]
    pieces = _WITHIN_A_PAGE.finditer(text, span.start, span.end)
    return [replace(span, start=piece.start(), end=piece.end()) for piece in pieces]


def _around_spared(
    text: str, hidden: Sequence[Span], spared: Sequence[Span], matches: Sequence[Span]
) -> Iterator[Span]:
    """Cuts the `spared` characters out. In `ana@acme.com`, `acme` is no word, and is not spared."""
    free = {at for span in spared for at in range(span.start, span.end)}
    for match in matches:
        characters = range(match.start, match.end)
        if len(text[match.start : match.end].split()) == 1 and not free.issuperset(characters):
            free.difference_update(characters)
    for span in hidden:
        characters = range(span.start, span.end)
        if free.isdisjoint(characters):
            yield span
            continue
        for rest in _TRIMMED.finditer(
            "".join("\0" if at in free else text[at] for at in characters)
        ):
            yield replace(span, start=span.start + rest.start(), end=span.start + rest.end())
