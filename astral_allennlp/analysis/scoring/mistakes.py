"""Sorts the differences between gold and predicted entities into kinds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum
from itertools import zip_longest

from more_itertools import map_reduce

from astral_allennlp.text.document import Span


class Kind(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    WRONG_TYPE = "wrong_type"
    WRONG_BOUNDARY = "wrong_boundary"
    BOTH = "wrong_type_and_boundary"

    @property
    def caption(self) -> str:
        return self.value.replace("_", " ").capitalize()


class Unpaired(Enum):
    """What the other file has in the place of an entity whose boundaries it does not match."""

    OVERLAP = "overlap"
    NOTHING = "nothing"


#: A confusion matrix's (gold, predicted) pair.
Cell = tuple[str | Unpaired, str | Unpaired]


@dataclass(frozen=True)
class Mistake:
    """Entities that overlap without agreeing. A name cut in two is one mistake, not three."""

    gold: tuple[Span, ...]
    predicted: tuple[Span, ...]

    @property
    def start(self) -> int:
        return min(entity.start for entity in self.gold + self.predicted)

    @property
    def end(self) -> int:
        return max(entity.end for entity in self.gold + self.predicted)

    @property
    def kind(self) -> Kind:
        if not self.predicted:
            return Kind.MISSED
        if not self.gold:
            return Kind.SPURIOUS
        if len({(entity.start, entity.end) for entity in self.gold + self.predicted}) == 1:
            return Kind.WRONG_TYPE
        if len({entity.label for entity in self.gold + self.predicted}) == 1:
            return Kind.WRONG_BOUNDARY
        return Kind.BOTH

    @property
    def cells(self) -> list[Cell]:
        if self.kind is Kind.WRONG_TYPE:  # nested entities may give one span several types
            pairs = zip_longest(self.gold, self.predicted)
            rest = Unpaired.OVERLAP
            return [(a.label if a else rest, b.label if b else rest) for a, b in pairs]
        other = Unpaired.OVERLAP if self.gold and self.predicted else Unpaired.NOTHING
        cells: list[Cell] = [(entity.label, other) for entity in self.gold]
        return cells + [(other, entity.label) for entity in self.predicted]


def find_mistakes(gold: Sequence[Span], predicted: Sequence[Span]) -> list[Mistake]:
    """The mistakes in reading order. Every entity without an exact match is in one of them."""
    missed = set(gold) - set(predicted)
    wrong = set(predicted) - set(gold)
    # Entities with the same extent are paired first, whatever lies inside or around them.
    by_extent = map_reduce(sorted(missed | wrong), lambda entity: (entity.start, entity.end))
    groups, unpaired = [], []
    for group in by_extent.values():
        if missed.isdisjoint(group) or wrong.isdisjoint(group):
            unpaired += group
        else:
            groups.append(group)
    for group in _overlapping_groups(unpaired):
        # To miss an entity and another inside it, or to invent both, is two mistakes.
        is_one_sided = missed.issuperset(group) or wrong.issuperset(group)
        groups += [[entity] for entity in group] if is_one_sided else [group]
    return [
        Mistake(
            gold=tuple(entity for entity in group if entity in missed),
            predicted=tuple(entity for entity in group if entity in wrong),
        )
        for group in sorted(groups)
    ]


def confusion(gold: Sequence[Span], mistakes: Sequence[Mistake]) -> Counter[Cell]:
    """The confusion matrix. A type's row sums to its gold count, its column to its found count."""
    missed = {entity for mistake in mistakes for entity in mistake.gold}
    cells: Counter[Cell] = Counter(cell for mistake in mistakes for cell in mistake.cells)
    cells.update((entity.label, entity.label) for entity in gold if entity not in missed)
    return cells


def _overlapping_groups(entities: Sequence[Span]) -> list[list[Span]]:
    groups: list[list[Span]] = []
    end = 0
    for entity in entities:
        if entity.start >= end:
            groups.append([])
        groups[-1].append(entity)
        end = max(end, entity.end)
    return groups
