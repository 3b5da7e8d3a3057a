"""Writes labelled text from templates.

A file holds groups of templates, one to a line, each group under a line `== name`. In a template:

    {name}       is any template of that group; {Name} begins with a capital, and {NAME} is all so
    {1-15}       is a number in that range; {00-59} keeps its zeros
    <a|b>        is one of those
    [text]PER    is an entity
    ¶ and ⇥      are a line break and a tab
    3* text      is drawn three times as often as the group's other templates
"""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from astral_allennlp.text.document import Sentence, Span
from recipes.en.convention import TYPES
from recipes.en.words import TOKENISER
from recipes.passages import Passage

#: Templates, by the name of their group.
Groups = Mapping[str, Sequence[str]]

_WEIGHTED = re.compile(r"(?:(\d+)\* )?(.*)")
_CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
_SLOT = re.compile(r"\{(?:(?P<low>\d+)-(?P<high>\d+)|(?P<group>\w+))\}")
# In any case, so that a text can be put in lower case along with its marks.
_ENTITY = re.compile(rf"\[([^\[\]]+)\]({'|'.join(sorted(TYPES))})", re.IGNORECASE)
_LINE_BREAK = re.compile(" *¶ *")


def read_groups(path: Path) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("== "):
            templates = groups[line.removeprefix("== ")] = []
        elif line and not line.startswith("# ") and (found := _WEIGHTED.fullmatch(line)):
            templates += [found[2]] * int(found[1] or 1)
    return groups


@dataclass(frozen=True)
class Grammar:
    groups: Groups
    rng: random.Random

    def expand(self, template: str) -> str:
        """Makes every choice and fills every slot. The entities stay marked."""
        chosen = _CHOICE.sub(lambda choice: self.rng.choice(choice[1].split("|")), template)
        return _SLOT.sub(self._fill, chosen)

    def _fill(self, slot: re.Match[str]) -> str:
        if (group := slot["group"]) is None:
            return str(self.rng.randint(int(slot["low"]), int(slot["high"]))).zfill(
                len(slot["low"])
            )
        text = self.expand(self.rng.choice(self.groups[group.lower()]))
        if group.isupper():
            return text.upper()
        return text[:1].upper() + text[1:] if group[0].isupper() else text


def unmark(marked: str) -> tuple[str, list[Span]]:
    """The plain text, and its entities by character."""
    text, *parts = _ENTITY.split(_LINE_BREAK.sub("\n", marked).replace("⇥", "\t"))
    entities = []
    for name, label, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        entities.append(Span(len(text), len(text) + len(name), label.upper()))
        text += name + after
    return text, entities


def to_passage(marked: str) -> Passage:
    """Splits marked text into sentences and words, as the tagger would split the plain text."""
    text, entities = unmark(marked)
    return tuple(_labelled(sentence, entities) for sentence in TOKENISER(text).sentences)


def _labelled(sentence: Sentence, entities: Sequence[Span]) -> Sentence:
    spans = []
    for span in entities:
        inside = [i for i, (a, b) in enumerate(sentence.offsets) if a < span.end and span.start < b]
        if inside:
            spans.append(Span(inside[0], inside[-1] + 1, span.label))
    return Sentence(sentence.words).with_spans(spans)
