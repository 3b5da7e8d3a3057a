"""Precision, recall and F1 from counts of entities."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from astral_allennlp.text.document import Sentence, Span, split_nested

#: A comparison or an estimate needs this many documents or sentences to tell a result from noise.
MIN_UNITS = 10

#: The names of the two parts of a nested score.
OUTER, INNER = "outer", "inner"

Interval = tuple[float, float]


@dataclass(frozen=True)
class Counts:
    """How many entities are gold, were found, and are both. As in conlleval, a score of 0/0 is 0.

    >>> counts = Counts.of(gold=["Ana", "Lima"], found=["Ana"]) + Counts(gold=2, found=3, correct=2)
    >>> counts.precision, counts.recall, counts.f1
    (0.75, 0.75, 0.75)
    """

    gold: int = 0
    found: int = 0
    correct: int = 0

    @classmethod
    def of(cls, gold: Iterable[Hashable], found: Iterable[Hashable]) -> "Counts":
        """Counts exact matches, such as between the spans of one sentence."""
        gold, found = set(gold), set(found)
        return cls(len(gold), len(found), len(gold & found))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.gold + other.gold, self.found + other.found, self.correct + other.correct
        )

    @property
    def precision(self) -> float:
        return self.correct / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.gold + self.found, 1)


def inner_spans(gold: Sequence[Span], found: Sequence[Span]) -> set[Span]:
    """The gold and found spans that are scored as `INNER`. All the others are scored as `OUTER`.

    A gold entity is inner if it is nested in another gold entity, even one that was not found.
    A found span that is not gold is inner if it is nested in another found span.
    """
    return {*split_nested(gold)[1], *set(split_nested(found)[1]).difference(gold)}


def judgeable(spans: Iterable[Span], sentence: Sentence) -> list[Span]:
    """The spans that the sentence's labels can show to be right or wrong.

    That leaves out a span of a type that the sentence was not labelled for, and one that touches
    a `?` or an entity whose edge a `?` hides.
    """
    doubtful, known = sentence.doubtful, sentence.known_types
    return [
        span
        for span in spans
        if (known is None or span.label in known)
        and doubtful.isdisjoint(range(span.start, span.end))
    ]
