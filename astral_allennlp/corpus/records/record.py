"""One record of a JSON file, or one row of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from astral_allennlp.corpus.parsing.tagged import is_clear_tag

#: Keys that some format gives a meaning. Any others are the user's, and are carried along.
_RESERVED = {"text", "sentence", "astral_suggestion"}
#: These are reserved too, unless they hold a single value, as in `"label": "news"`.
_RESERVED_FOR_LISTS = {
    *("tokens", "words", "sentences", "tokenized_text", "tags", "ner_tags", "ner"),
    *("label", "labels", "entities", "spans", "annotations", "completions", "data"),
}
#: These may also hold the topics of a whole text, as in `"tags": ["news", "sport"]`.
_TOPIC_KEYS = {"tags", "label", "labels"}


@dataclass(frozen=True)
class FileRecord:
    line: int
    values: dict[str, Any]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {key.lower(): key for key, value in self.values.items() if value is not None}

    def key(self, *names: object) -> str | None:
        """The first of `names` that holds a value, in the record's own letter case."""
        found = (self._spellings.get(str(name).lower()) for name in names if name)
        return next(filter(None, found), None)

    def get(self, *names: object) -> Any:
        key = self.key(*names)
        return None if key is None else self.values[key]

    def key_holding(self, kind: type, given: object, usual: Sequence[str]) -> str | None:
        """The key that an option gives, or else the first usual one, if its value is a `kind`."""
        names = [given] if given else usual
        return self.key(*(name for name in names if isinstance(self.get(name), kind)))

    def first_item(self, name: object) -> Any:
        """The first item of the list under `name`, or None if there is no such list."""
        items = self.get(name)
        return items[0] if isinstance(items, list) and items else None

    def fields(self, *used: object) -> dict[str, Any]:
        """What the record holds beside its text and labels, and beside the `used` keys."""
        return {
            key: value
            for key, value in self.values.items()
            if key not in used and not _is_reserved(key.lower(), value)
        }


def _is_reserved(key: str, value: Any) -> bool:
    if key in _TOPIC_KEYS and isinstance(value, list) and value:
        return not all(isinstance(each, str) and not is_clear_tag(each) for each in value)
    is_single = isinstance(value, str | int | float)
    return key in _RESERVED or key in _RESERVED_FOR_LISTS and not is_single
