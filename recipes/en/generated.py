"""The kinds of text that the corpora lack: tables, news, and everyday messages and forms."""

import random
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from astral_allennlp.text.document import Sentence
from recipes.en.fillers import find_common_words, find_names
from recipes.en.grammar import Grammar, Groups, read_groups, to_passage
from recipes.passages import Passage, Splits

TEMPLATES = sorted((Path(__file__).parent / "templates").glob("*.txt"))
# The other corpora's names are in any case, and often misspelt.
_EDITED = "redocred", "crossner", "wikigold"
_INFORMAL = "btc", "uner_ewt", "gum"
#: The shares of everyday texts that are typed in a hurry, and in capitals.
_HURRIED_SHARE, _CAPITALS_SHARE = 0.45, 0.03
#: In a hurried text, the share of long words that lose a letter.
_TYPO_SHARE = 0.03
_LONG_WORD = re.compile(r"(?<= )[a-z]{5,}(?= )")
_APOSTROPHE = re.compile(r"(?<=[a-z])['’](?=[a-z])")


def edited_sentences(corpora: Mapping[str, Splits]) -> list[Sentence]:
    return _training_sentences(corpora, _EDITED)


def _training_sentences(corpora: Mapping[str, Splits], names: tuple[str, ...]) -> list[Sentence]:
    return [each for name in names for passage in corpora[name]["train"] for each in passage]


def read_templates(corpora: Mapping[str, Splits]) -> Groups:
    """Every group of `templates/`, and those that the corpora's training text gives."""
    edited, informal = edited_sentences(corpora), _training_sentences(corpora, _INFORMAL)
    groups = {**find_names(edited), **find_common_words(edited, informal)}
    for path in TEMPLATES:
        groups |= read_groups(path)
    return groups


def tables(groups: Groups) -> Iterator[Passage]:
    """An endless stream of lists and tables, each of one kind of row."""
    rng = random.Random(0)
    grammar = Grammar(groups, rng)
    while True:
        row = rng.choice(groups["row"])
        heading = ["{table_heading}"] if rng.random() < 0.5 else []
        repeats = rng.randint(1, max(2, min(12, 300 // len(row))))
        # Pasted text has often lost its line breaks.
        line_break = rng.choices(("\n", "\n\n", " "), (6, 1, 3))[0]
        template = line_break.join(heading + [row] * repeats).replace(" ¶ ", line_break)
        yield to_passage(grammar.expand(template))


def news_items(groups: Groups) -> Iterator[Passage]:
    """An endless stream of headlines and short reports."""
    grammar = Grammar(groups, random.Random(0))
    while True:
        yield to_passage(grammar.expand("{news}"))


def everyday_texts(groups: Groups) -> Iterator[Passage]:
    """An endless stream of messages, tickets, letters and forms."""
    rng = random.Random(0)
    grammar = Grammar(groups, rng)
    while True:
        text, style = grammar.expand("{everyday}"), rng.random()
        if style < _HURRIED_SHARE:
            text = _hurried(text, rng)
        elif style < _HURRIED_SHARE + _CAPITALS_SHARE:
            text = text.upper()
        yield to_passage(text)


def _hurried(text: str, rng: random.Random) -> str:
    """In lower case, with a few typos, and often with no apostrophes or last full stop."""

    def mistype(word: re.Match[str]) -> str:
        if rng.random() >= _TYPO_SHARE:
            return word[0]
        lost = rng.randrange(1, len(word[0]))
        return word[0][:lost] + word[0][lost + 1 :]

    text = _LONG_WORD.sub(mistype, text.lower())
    return _APOSTROPHE.sub("", text).removesuffix(".") if rng.random() < 0.6 else text
