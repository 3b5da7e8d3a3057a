"""The closed classes of words that the convention depends on."""

from collections.abc import Sequence
from pathlib import Path

#: Lower-case words that may stand inside the name of a place or an organisation.
CONNECTORS = frozenset({"of", "the", "for", "and", "&", "-", "de", "du", "la", "upon"})
POSSESSIVES = frozenset({"'s", "’s", "'S", "'", "’"})

_DEMONYM_PREFIXES = frozenset(
    {"North", "South", "East", "West", "Northern", "Southern", "Eastern", "Western", "Central"}
    | {"Middle", "Ancient", "Old", "Native", "Sri", "Costa", "Puerto", "New", "-"}
)


def _read_list(name: str) -> frozenset[str]:
    _comment, *lines = (Path(__file__).parent / "lists" / name).read_text("utf-8").splitlines()
    return frozenset(" ".join(lines).split(", "))


COUNTRIES = _read_list("countries.txt")
DEMONYMS = {word + ending for word in _read_list("demonyms.txt") for ending in ("", "s")}
_TITLES = _read_list("titles.txt")


def is_demonym(words: Sequence[str]) -> bool:
    """True of `Danes`, `South Korean` and `Anglo - Irish`."""
    return words[-1] in DEMONYMS and all(
        word in DEMONYMS or word in _DEMONYM_PREFIXES for word in words
    )


def is_title(word: str) -> bool:
    bare = word.removesuffix(".")
    return bare in _TITLES or bare.capitalize() in _TITLES


def is_capitalised(word: str) -> bool:
    return word[:1].isupper()
