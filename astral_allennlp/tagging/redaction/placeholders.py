"""Chooses what stands in a name's place: `[PER]`, or `[PER_2]` when people are numbered."""

from collections.abc import Iterable

from astral_allennlp.tagging.redaction.mentions import fold, is_person, name_parts


class Placeholders:
    """People are numbered within one record, in the order in which they first appear.

    A short name such as `Wells` has the number of the full name that holds it. If two full names
    hold it, it goes to whichever was mentioned last.
    """

    def __init__(self, names: Iterable[tuple[str, str]], numbered: bool) -> None:
        """`names` are all the (name, type) pairs of the record's text."""
        self._numbered = numbered
        self._numbers: dict[frozenset[str], int] = {}
        self._holders: dict[str, list[frozenset[str]]] = {}
        self._last_mention: dict[frozenset[str], int] = {}
        self._mentions = 0
        people = dict.fromkeys(
            _parts(name) for name, label in names if numbered and is_person(label)
        )
        for person in sorted(people, key=len, reverse=True):
            if not self._full_names(person):
                for part in person:
                    self._holders.setdefault(part, []).append(person)

    def __call__(self, name: str, label: str) -> str:
        if not (self._numbered and is_person(label)):
            return f"[{label}]"
        parts = _parts(name)
        candidates = self._full_names(parts) or [parts]
        person = max(candidates, key=lambda each: self._last_mention.get(each, 0))
        self._mentions += 1
        self._last_mention[person] = self._mentions
        return f"[{label}_{self._numbers.setdefault(person, len(self._numbers) + 1)}]"

    def _full_names(self, parts: frozenset[str]) -> list[frozenset[str]]:
        fewest = min((self._holders.get(part, []) for part in sorted(parts)), key=len)
        return [person for person in fewest if parts <= person]


def _parts(name: str) -> frozenset[str]:
    return frozenset(fold(part) for part in name_parts(name) or [name])
