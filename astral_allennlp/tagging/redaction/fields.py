"""Walks through a record's fields, to any depth, and offers each key and value as text."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date, time, timedelta
from numbers import Number
from pathlib import PurePath
from typing import Any, Literal
from uuid import UUID

from astral_allennlp.tagging.options import TaggingOptions

#: These fields are dropped: they repeat the text word by word, where no search finds a full name.
_WORD_BY_WORD = ("sentences", "tokens", "words")
#: Their text shows all that they hold.
_PLAIN_VALUES = (Number, date, time, timedelta, UUID, PurePath)
#: Longer bytes that are not text may be a picture or a file, in which nothing can be found.
_MAX_OPAQUE_BYTES = 8
BINARY = "BINARY"


@dataclass(frozen=True)
class Piece:
    """A key or a value of a record."""

    text: str
    #: A `column` is a key of the record itself. A `figure` is a number or a date, as text.
    role: Literal["column", "key", "string", "figure", "binary"]
    #: For a value, the key that it stands under, which may say what it is: `pin`.
    key: str = ""


@dataclass(frozen=True)
class FieldWalk:
    #: Gives a piece's new text.
    change: Callable[[Piece], str]
    options: TaggingOptions

    def through(self, fields: Mapping[Any, Any], text_columns: Collection[str]) -> dict[Any, Any]:
        """The changed fields. Whatever has no change in it is the very same object.

        The user has named the `text_columns`, so those keep their names.
        """
        changed: dict[Any, Any] = {}
        for number, (key, value) in enumerate(fields.items(), 1):
            if self.options.keeps(key):
                changed[key] = value
            elif not (key in _WORD_BY_WORD and _is_list(value)):
                name = key if key in text_columns else self._key(key, "column")
                changed[_unused(name, changed, number)] = self._value(value, str(key), str(key))
        return changed

    def _key(self, key: Any, role: Literal["column", "key"]) -> Any:
        new = self.change(Piece(str(key), role))
        return key if new == str(key) else new

    def _value(self, value: Any, key: str, path: str) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            new = self.change(Piece(value, "string", key))
            return value if new == value else new
        if isinstance(value, bytes | bytearray):
            return self._bytes(value, key)
        if isinstance(value, Mapping):
            return self._mapping(value, path)
        if isinstance(value, _PLAIN_VALUES):
            # pandas makes floats of a column of phone numbers, if one is missing.
            text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
            new = self.change(
                Piece(text, "string" if isinstance(value, PurePath) else "figure", key)
            )
            return value if new == text else new
        if isinstance(value, list | tuple | set | frozenset):
            return self._items(value, key, path)
        # NumPy's arrays and scalars. Of any other object, only its text is known to be clean.
        if not hasattr(value, "tolist"):
            return self.change(Piece(str(value), "string", key))
        changed = self._value(plain := value.tolist(), key, path)
        return value if changed is plain else changed

    def _bytes(self, value: bytes | bytearray, key: str) -> bytes | bytearray:
        text = value.decode(errors="surrogateescape")
        is_text = "\0" not in text and text == value.decode(errors="replace")
        is_opaque = not is_text and len(value) > _MAX_OPAQUE_BYTES
        new = self.change(Piece("", "binary") if is_opaque else Piece(text, "string", key))
        return value if new == text else new.encode(errors="surrogateescape")

    def _mapping(self, mapping: Mapping[Any, Any], path: str) -> Any:
        changed: dict[Any, Any] = {}
        for number, (key, value) in enumerate(mapping.items(), 1):
            if self.options.keeps(inner := f"{path}.{key}"):
                changed[key] = value
            else:
                name = _unused(self._key(key, "key"), changed, number)
                changed[name] = self._value(value, str(key), inner)
        is_same = _are_same(mapping, changed) and _are_same(mapping.values(), changed.values())
        return mapping if is_same and isinstance(mapping, dict) else changed

    def _items(self, items: Collection[Any], key: str, path: str) -> Any:
        keys = [key] * len(items)
        if isinstance(items, tuple) and len(items) == 2 and isinstance(items[0], str):
            keys[1] = f"{key} {items[0]}"  # Arrow gives a map as such pairs
        changed = [self._value(each, its, path) for each, its in zip(items, keys, strict=True)]
        return items if _are_same(items, changed) else changed


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _unused(name: Any, taken: Collection[Any], number: int) -> Any:
    """Two keys may become one placeholder, and neither value is to be lost."""
    return f"{name} {number}" if name in taken else name


def _are_same(old: Collection[Any], new: Collection[Any]) -> bool:
    return all(was is now for was, now in zip(old, new, strict=True))
