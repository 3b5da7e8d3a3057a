"""Finds the names among GUM's mentions, which are whole noun phrases, by its syntax trees."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.text.document import Sentence, Span, split_nested
from recipes.en.vocabulary import CONNECTORS, POSSESSIVES, is_capitalised, is_title

# `(7-person-…` opens mention 7, and `7)` closes it. `(7-person-…)` is a mention of one word.
_BRACKET = re.compile(r"\((?P<opens>\d+)-(?P<label>[a-z]+)[^()]*(?P<alone>\))?|(?P<closes>\d+)\)")


@dataclass(frozen=True)
class _Word:
    text: str
    is_proper: bool
    #: The position of the word that it depends on, and how it does.
    head: int
    relation: str
    brackets: str

    @classmethod
    def parse(cls, row: Sequence[str]) -> "_Word":
        entity = re.search(r"Entity=([^|]+)", row[9])
        is_proper = row[4].startswith("NNP")
        return cls(row[1], is_proper, int(row[6]) - 1, row[7], entity[1] if entity else "")


def read_gum(path: Path) -> Iterator[Sequence[Sentence]]:
    sentences = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = (line.split("\t") for line in block.splitlines())
        sentences.append(_sentence([_Word.parse(row) for row in rows if row[0].isdigit()]))
    yield sentences


def _sentence(words: Sequence[_Word]) -> Sentence:
    """A proper noun that is in no name, as in `the city of Lima`, is marked unknown."""
    # `Peru` heads both `Peru` and `Peru and Chile`. The shortest mention is the name's own.
    by_length = sorted(_mentions(words), key=lambda span: span.start - span.end)
    by_head = {_head(mention, words): mention for mention in by_length}
    found = (_name(mention, head, words) for head, mention in by_head.items())
    names, _ = split_nested(filter(None, found))
    named = {i for span in names for i in range(span.start, span.end)}
    doubtful = (
        Span(i, i + 1, UNKNOWN)
        for i, word in enumerate(words)
        if word.is_proper and i not in named and not is_title(word.text)
    )
    return Sentence(tuple(word.text for word in words)).with_spans([*names, *doubtful])


def _mentions(words: Sequence[_Word]) -> Iterator[Span]:
    opened = defaultdict(list)
    for i, word in enumerate(words):
        for bracket in _BRACKET.finditer(word.brackets):
            if bracket["alone"]:
                yield Span(i, i + 1, bracket["label"])
            elif bracket["opens"]:
                opened[bracket["opens"]].append((i, bracket["label"]))
            elif opened[bracket["closes"]]:
                start, label = opened[bracket["closes"]].pop()
                yield Span(start, i + 1, label)


def _head(mention: Span, words: Sequence[_Word]) -> int:
    inside = range(mention.start, mention.end)
    return min(inside, key=lambda i: (words[i].head in inside, words[i].relation == "punct"))


def _name(mention: Span, head: int, words: Sequence[_Word]) -> Span | None:
    if mention.label == "person":
        return _personal_name(mention, head, words)
    if mention.label == "time" or not words[head].is_proper:
        return None

    def is_name_word(i: int) -> bool:
        return words[i].is_proper or (i > 0 and is_capitalised(words[i].text))

    def reach(positions: range) -> int:
        furthest = head
        for i in positions:
            if is_name_word(i):
                furthest = i
            elif words[i].text not in CONNECTORS:
                break
        return furthest

    start = reach(range(head - 1, mention.start - 1, -1))
    end = reach(range(head + 1, mention.end)) + 1
    # Syntax does not tell `St Paul's Cathedral` from `Peru's Congress`.
    if start > mention.start and words[start - 1].text in POSSESSIVES:
        return Span(mention.start, end, UNKNOWN)
    return Span(start, end, mention.label)


def _personal_name(mention: Span, head: int, words: Sequence[_Word]) -> Span | None:
    """The words of a personal name hang from its first, or from a noun before it, by `flat`."""
    inside = range(mention.start, mention.end)
    if not words[head].is_proper:  # `presenter Ana Silva`
        apposed = (i for i in inside if words[i].head == head and words[i].relation == "appos")
        head = next(apposed, head)
    dependents = {i: words[i].relation for i in inside if words[i].head == head}
    flat = (i for i, relation in dependents.items() if relation == "flat")
    parts = [i for i in (head, *flat) if words[i].is_proper]
    if not parts or is_title(words[parts[-1]].text):
        return None
    end = parts[-1] + 1
    if end + 1 < mention.end and words[end].text == "-" and words[end + 1].is_proper:
        end += 2
    # GUM's people include `the Democrats` and `the Chief Executive`.
    is_description = parts == [head] and {"det", "compound", "amod"} & {*dependents.values()}
    return Span(parts[0], end, UNKNOWN if is_description else "person")
