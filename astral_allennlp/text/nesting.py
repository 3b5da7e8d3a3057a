"""Overlapping spans as layers that tags can encode, and as brackets that a display can draw."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astral_allennlp.text.document import Sentence, Span, split_nested


def layers(sentence: Sentence) -> list[tuple[Span, ...]]:
    """Its outermost entities, then the outermost of the rest, and so on.

    No two spans of a layer overlap. Of two that cross, or have the same words, one goes deeper.
    """
    found, remaining = [sentence.spans], sentence.nested
    while remaining:
        layer, remaining = split_nested(remaining)
        found.append(layer)
    return found


class Bracket(NamedTuple):
    position: int
    #: The index, in `spans`, of the span that this bracket opens or closes.
    number: int
    opens: bool


def brackets(spans: Sequence[Span]) -> Iterator[Bracket]:
    """Where each span opens and closes, in reading order and properly paired.

    A span that runs out of another is closed where that one ends, and opened again.

    >>> crossing = [Span(0, 5, "A"), Span(3, 8, "B")]
    >>> [f"{'[' if each.opens else ']'}{each.position}" for each in brackets(crossing)]
    ['[0', '[3', ']5', ']5', '[5', ']8']
    """
    waiting = sorted((span.start, -span.end, number) for number, span in enumerate(spans))
    closing: list[Bracket] = []
    while waiting:
        if closing and closing[-1].position <= waiting[0][0]:
            yield closing.pop()
            continue
        start, _, number = heapq.heappop(waiting)
        end = spans[number].end
        if closing and end > closing[-1].position:
            heapq.heappush(waiting, (closing[-1].position, -end, number))
            end = closing[-1].position
        closing.append(Bracket(end, number, opens=False))
        yield Bracket(start, number, opens=True)
    yield from reversed(closing)
