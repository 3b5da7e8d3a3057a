"""Reads the lists that a table keeps in one cell, as JSON, pandas or NumPy print them."""

import ast
import json
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.parsing.tagged import is_clear_tag, may_be_outside, normalise_tag
from astral_allennlp.text.tokeniser import are_characters

Key = TypeVar("Key")

_STRING = r"'[^'\\]*(?:\\.[^'\\]*)*'" + r'|"[^"\\]*(?:\\.[^"\\]*)*"'
# A string, a number, or a NumPy scalar that holds one, with the separator after it.
_ITEM = re.compile(rf"(?:np\.\w+\()?({_STRING}|-?[0-9]+)\)?(?:\s*,\s*|\s+|$)")
_ARRAY = re.compile(r"array\((\[.*\])(?:,\s*dtype=[^()\[\]]*)?\)", re.DOTALL)


def is_bracketed(cell: str) -> bool:
    return cell.lstrip().startswith(("[", "array(["))


def parse_list(cell: str) -> list[Any] | None:
    """The list that the cell prints, or None if it is not one.

    >>> parse_list("['Ana' 'left']"), parse_list("[(0, 3, 'PER')]"), parse_list("[sic]")
    (['Ana', 'left'], [[0, 3, 'PER']], None)
    """
    if not is_bracketed(cell):
        return None
    cell = array[1] if (array := _ARRAY.fullmatch(cell.strip())) else cell.strip()
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python warns of escapes that it does not know
            # The round trip through JSON makes lists of tuples, and refuses what JSON cannot hold.
            value = json.loads(json.dumps(ast.literal_eval(_with_commas(cell))))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list) else None


def _with_commas(cell: str) -> str:
    """NumPy prints no commas, and Python would join its strings into one."""
    inner, items, position = cell[1:-1].strip(), [], 0
    while position < len(inner) and (found := _ITEM.match(inner, position)):
        items.append(found[1])
        position = found.end()
    return f"[{','.join(items)}]" if position == len(inner) and cell.endswith("]") else cell


def split_tags(value: Any) -> list[Any]:
    """A sentence's tags, from a list or from a string that has spaces or commas between them."""
    if isinstance(value, str):
        return parse_list(value) or re.findall(r"[^\s,\[\]]+", value)
    return value if isinstance(value, list) else []


def split_words(value: Any, tags: Sequence[Any]) -> list[Any]:
    """A sentence's words. Chinese text may have a tag for each character, and no spaces."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else []
    characters = list("".join(value.split())) if len(value) <= 2 * len(tags) else []
    # Not `str.split` first, which would lose a token that is U+00A0.
    ways = [parse_list(value) or [], re.findall(r"[^ \t\r\n]+", value), value.split()]
    ways += [characters] if are_characters(characters) else []
    return next((words for words in ways if words and len(words) == len(tags)), ways[0] or ways[1])


def find_words(source: Source, tags_value: Any, candidates: Mapping[Key, Any]) -> Key | None:
    """If the value is a sentence's tags: the first of the candidates that holds its words."""
    tags = [str(tag) for tag in split_tags(tags_value)]
    is_list = isinstance(tags_value, list) or is_bracketed(str(tags_value))
    if len(tags) < (1 if is_list else 2):
        return None
    are_tags = all(normalise_tag(tag) or may_be_outside(source, tag) for tag in tags)
    are_clear = are_tags and any(map(is_clear_tag, tags))
    # Numbers, and bare types beside an outside tag, could also be ordinary text.
    are_possible = all(map(str.isdigit, tags)) or any(
        tag == source.options.outside or tag.isupper() and may_be_outside(source, tag)
        for tag in tags
    )
    for key, value in candidates.items() if are_clear or are_possible else ():
        words = split_words(value, tags)
        are_strings = all(isinstance(word, str) for word in words)
        if not are_strings or all(word.isdigit() or is_clear_tag(word) for word in words):
            continue
        # Clear tags count even if some are missing, so that the error can say that they are.
        if len(words) == len(tags) or are_clear and len(words) > 1:
            return key
    return None
