"""Finds the names among LitBank's mentions, which are whole noun phrases, by their capitals."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from astral_allennlp.corpus.schemes import UNKNOWN, decode
from astral_allennlp.text.document import Sentence, Span, split_nested
from recipes.en.vocabulary import CONNECTORS, is_capitalised, is_title


def read_litbank(path: Path) -> Iterator[Sequence[Sentence]]:
    """One book's opening. After the word, each column is one layer of nested mentions."""
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    tables = [list(zip(*map(str.split, block.splitlines()), strict=True)) for block in blocks]
    common = {word for words, *_ in tables for word in words if word.islower()} | {"i"}
    yield [
        _sentence(words, [span for tags in layers for span in decode(tags)], common)
        for words, *layers in tables
    ]


def _sentence(words: tuple[str, ...], mentions: Sequence[Span], common: set[str]) -> Sentence:
    """A capitalised word that is in no name is marked unknown, unless it just opens a clause."""
    names, _ = split_nested(
        m for m in mentions if _is_name(words[m.start : m.end], m.label, common)
    )
    named = {i for span in names for i in range(span.start, span.end)}
    mentioned = {i for span in mentions for i in range(span.start, span.end)}
    doubtful = (
        Span(i, i + 1, UNKNOWN)
        for i, word in enumerate(words)
        if is_capitalised(word) and i not in named and not is_title(word)
        if (word != "I" and i > 0 and words[i - 1].isalpha())
        or (i in mentioned and word.lower() not in common)
    )
    return Sentence(words).with_spans([*names, *doubtful])


def _is_name(words: Sequence[str], label: str, common: set[str]) -> bool:
    if all(word.lower() in common for word in words) or not is_capitalised(words[-1]):
        return False
    if label == "PER":  # not `the Rector`, nor `Ann and Mary`
        return all(map(is_capitalised, words)) and (
            is_title(words[0]) or words[0].lower() not in common
        )
    return all(is_capitalised(word) or word in CONNECTORS - {"and"} for word in words)
