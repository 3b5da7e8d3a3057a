"""Splits raw text into sentences of words, each with its offsets in the original."""

import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any

import regex

from astral_allennlp.errors import AstralError, check_version, did_you_mean
from astral_allennlp.text.accents import as_written, composed
from astral_allennlp.text.affixes import AffixRules
from astral_allennlp.text.any_language import ANY_LANGUAGE
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.markup import with_plain_words
from astral_allennlp.text.sentences.any_language import amend_sentence_ends
from astral_allennlp.text.sentences.ends import find_sentence_ends
from astral_allennlp.text.sentences.layout import find_layout_breaks
from astral_allennlp.text.sentences.lines import LINE_BREAK
from astral_allennlp.text.words import UNSPACED, WordSplitter

Offsets = Sequence[tuple[int, int]]

_VERSION = 2
#: The values of `Tokeniser.line_breaks`.
LINE_BREAKS = ("auto", "split", "join")
# In a corpus of characters a post is one sentence, and Weibo's longest has under 200. Among
# words, anything longer is more likely a list or a transcript than a sentence.
_MAX_SENTENCE = 250
_UNSPACED = regex.compile(f"[{UNSPACED}]")

# Tokenisers with the same settings share one, and so share what it remembers.
_word_splitter = lru_cache(maxsize=16)(WordSplitter)


@dataclass(frozen=True)
class Tokeniser:
    """How raw text is split. A model stores one, so that it reads text as it did in training."""

    #: Whose spaCy rules to use, or "any" for our own rules for text in any language or in several.
    #: Unspaced scripts are split into letters in every language.
    language: str = "en"
    #: Every character is a word, and a short paragraph is one sentence.
    characters: bool = False
    #: `Oslo-based` is one word.
    keep_hyphens: bool = False
    #: `#Lima` and `@ana` are one word each.
    keep_hashtags: bool = False
    #: Which line breaks end a sentence: all ("split"), only blank lines ("join"), or all but those
    #: of hard-wrapped prose ("auto").
    line_breaks: str = "auto"
    #: The language's rules, if the model carries them. Otherwise spaCy is imported to read them.
    affixes: AffixRules | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.line_breaks not in LINE_BREAKS:
            raise AstralError(
                f"line_breaks must be auto, split or join, not {self.line_breaks!r}."
                + did_you_mean(self.line_breaks, LINE_BREAKS)
            )

    def __call__(self, text: str) -> Document:
        read = composed(text)
        words = self._split(read)
        offsets = _place(words, read)
        edges = pairwise([*self.find_sentences(read, offsets), len(offsets)])
        sentences = (Sentence(words[a:b], offsets=tuple(offsets[a:b])) for a, b in edges)
        document = with_plain_words(Document(read, tuple(sentences)))
        return document if read == text else as_written(document, text)

    def find_words(self, text: str) -> list[tuple[int, int]]:
        """Each word's (start, end). Every character but whitespace is in exactly one."""
        return _place(self._split(text), text)

    def _split(self, text: str) -> tuple[str, ...]:
        if self.characters:
            return tuple("".join(text.split()))
        rules = self.affixes or AffixRules.of_language(self.language)
        splitter = _word_splitter(rules, self.language, self.keep_hyphens, self.keep_hashtags)
        return splitter.split(text)

    def find_sentences(self, text: str, offsets: Offsets) -> list[int]:
        """The position among `offsets` of each sentence's first word."""
        starts = [start for start, _ in offsets]
        breaks = {bisect_left(starts, at) for at in find_layout_breaks(text, self.line_breaks)}
        ends = set(find_sentence_ends(text, offsets, starts))
        if self.language == ANY_LANGUAGE:
            ends = amend_sentence_ends(text, starts, ends)
        if self.characters:
            ends = _ends_of_long_posts(ends, breaks, len(offsets))
        firsts = breaks | ends
        for first, end in pairwise(sorted(firsts | {len(offsets)})):
            if end - first > _MAX_SENTENCE and self.line_breaks == "auto":
                found = LINE_BREAK.finditer(text, starts[first], starts[end - 1])
                firsts |= {bisect_left(starts, line_break.start()) for line_break in found}
        return sorted(firsts - {len(offsets)})

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "affixes"}

    def to_json(self) -> str:
        return json.dumps({"version": _VERSION, **self.settings})

    @classmethod
    def from_json(cls, stored: str) -> "Tokeniser":
        try:
            settings = {**json.loads(stored)}
            check_version("The tokeniser's settings", settings.pop("version"), _VERSION)
            return cls(**settings, affixes=None)
        except (ValueError, KeyError, TypeError) as error:
            raise AstralError(f"these are not a tokeniser's settings: {stored[:200]}") from error

    @classmethod
    def resembling(cls, words: Sequence[str], language: str = "en") -> "Tokeniser":
        """The settings that split raw text most as a corpus's own `words` were split."""
        if are_characters(words):
            return cls(language, characters=True)
        hyphenated = sum(bool(re.search(r"[^\W\d]-[^\W\d]", word)) for word in words if "-" in word)
        hashtags = sum(word[0] == "#" and word[1].isalpha() for word in words if len(word) > 1)
        # A lone hyphen is as often a dash, so a few whole words outweigh many of them.
        return cls(
            language,
            keep_hyphens=5 * hyphenated > words.count("-"),
            keep_hashtags=hashtags > words.count("#"),
        )


def are_characters(words: Sequence[str]) -> bool:
    """Whether a corpus is an unspaced script written one character a token."""
    singles = [word for word in words if len(word) == 1]
    if len(singles) < 0.9 * len(words):
        return False
    return 4 * len(_UNSPACED.findall("".join(singles))) > len(words)


def _place(words: Sequence[str], text: str) -> list[tuple[int, int]]:
    """The offsets of words that are all of a text but its whitespace."""
    find, end = text.find, 0
    return [(start := find(word, end), end := start + len(word)) for word in words]


def _ends_of_long_posts(ends: set[int], breaks: set[int], length: int) -> set[int]:
    """As few of the sentence `ends` as keep each post, between two `breaks`, short enough."""
    kept = set()
    first = 0
    for position, following in pairwise(sorted(ends | breaks | {length})):
        if position in breaks or following - first > _MAX_SENTENCE:
            kept.add(position)
            first = position
    return kept
