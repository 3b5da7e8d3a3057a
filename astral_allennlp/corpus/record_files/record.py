"""One record of a JSON file, or one row of a table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

#: Keys that some format gives a meaning. Any others are the user's, and are carried along.
_RESERVED = {"text", "sentence", "answer", "error", "annotation_id", "astral_suggestion"}
#: These are reserved too, unless they hold a single value, as in `"label": "news"`.
_RESERVED_FOR_LISTS = {
    *("tokens", "words", "sentences", "tokenized_text", "tags", "ner_tags", "ner"),
    *("label", "labels", "entities", "spans", "annotations", "completions", "data"),
}


@dataclass(frozen=True)
class Record:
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

    def fields(self, *used: object) -> dict[str, Any]:
        """What the record holds beside its text and labels, and beside the `used` keys."""
        return {
            key: value
            for key, value in self.values.items()
            if key not in used and not _is_reserved(key.lower(), value)
        }


def _is_reserved(key: str, value: Any) -> bool:
    return key in _RESERVED or key in _RESERVED_FOR_LISTS and not isinstance(value, str | int)
