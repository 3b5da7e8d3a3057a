"""What a page needs in order to show labels in text that mixes writing directions.

A browser orders each line by Unicode's bidirectional algorithm. A label that is set into the line
must be isolated, or its letters reorder the words around it. Isolated, it counts as punctuation,
and drifts away from its entity wherever the direction changes. An invisible mark after it, with
the direction of the letter before it, holds it in place and moves nothing else.
"""

from collections.abc import Iterable, Iterator
from statistics import mode
from unicodedata import bidirectional

#: By Unicode's class: left-to-right, right-to-left and Arabic letters, and the end of a paragraph.
_MARKS = {"L": "\u200e", "R": "\u200f", "AL": "\u061c", "B": ""}
_RIGHT_TO_LEFT = {"R", "AL"}


def is_right_to_left(text: str) -> bool:
    """Whether most of its words are in a right-to-left script. In a tie, whether the first is.

    A browser goes by the first letter alone, which may be that of a foreign name.

    >>> is_right_to_left("Acme פתחה משרד"), is_right_to_left("דוד met Ana")
    (True, False)
    """
    initials = (
        next((c for c in map(bidirectional, word) if c in _MARKS), "") for word in text.split()
    )
    words = [initial in _RIGHT_TO_LEFT for initial in initials if initial]
    return bool(words) and mode(words)


def direction_marks(text: str, positions: Iterable[int]) -> Iterator[str]:
    """The mark to put after a label at each of these ascending positions.

    They are all empty in a text that has no right-to-left letters.

    >>> list(direction_marks("Ana met דוד", [3, 11]))
    ['\\u200e', '\\u200f']
    """
    needed = not _RIGHT_TO_LEFT.isdisjoint(map(bidirectional, set(text)))
    mark, start = "", 0
    for end in positions:
        if needed:
            classes = map(bidirectional, reversed(text[start:end]))
            mark = next((_MARKS[each] for each in classes if each in _MARKS), mark)
        start = end
        yield mark
