"""Raw text into sentences of words with exact offsets."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise

import regex

from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.words import UNSPACED, split_run

Offsets = Sequence[tuple[int, int]]

_VERSION = 2
#: The values of `Tokeniser.line_breaks`.
LINE_BREAKS = ("auto", "split", "join")
# In a corpus of characters a post is one sentence, and Weibo's longest has under 200.
_LONGEST_POST = 250
_FULL_STOP = regex.compile(r"\p{Sentence_Terminal}+")
_CLOSER = regex.compile(r"""[\p{Sentence_Terminal}\p{Pe}\p{Pf}"']+""")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\x85\u2028]")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


@dataclass(frozen=True)
class Tokeniser:
    """How raw text is split. A model stores one, so that it reads text as it did in training."""

    #: Whose spaCy rules to use. Unspaced scripts are split into letters in every language.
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

    def __post_init__(self) -> None:
        if self.line_breaks not in LINE_BREAKS:
            raise AstralError(
                f"line_breaks must be auto, split or join, not {self.line_breaks!r}."
                + did_you_mean(self.line_breaks, LINE_BREAKS)
            )

    def __call__(self, text: str) -> Document:
        offsets = self.find_words(text)
        return cut_into_sentences(text, offsets, self.find_sentences(text, offsets))

    def find_words(self, text: str) -> list[tuple[int, int]]:
        """Each word's (start, end). Every character but whitespace is in exactly one."""
        if self.characters:
            return [found.span() for found in re.finditer(r"\S", text)]
        offsets = []
        for run in re.finditer(r"\S+", text):
            start = run.start()
            for word in split_run(run[0], self.language, self.keep_hyphens, self.keep_hashtags):
                offsets.append((start, start + len(word)))
                start += len(word)
        return offsets

    def find_sentences(self, text: str, offsets: Offsets) -> list[int]:
        """The position among `offsets` of each sentence's first word."""
        breaks = list(_breaks(text, offsets))
        starts = [0] if offsets else []
        ends = [position for position, _ in breaks[1:]] + [len(offsets)]
        for (position, is_paragraph), end in zip(breaks, ends, strict=False):
            if is_paragraph or not self.characters or end - starts[-1] > _LONGEST_POST:
                starts.append(position)
        for first, end in list(pairwise([*starts, len(offsets)])):
            if end - first > _LONGEST_POST:  # a list or a table, more likely than a sentence
                later = range(first + 1, end)
                starts += (i for i in later if _LINE_BREAK.search(text, *_gap(offsets, i)))
        return sorted(starts)

    def to_json(self) -> str:
        return json.dumps({"version": _VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, stored: str) -> "Tokeniser":
        try:
            settings = {**json.loads(stored)}
            if settings.pop("version") > _VERSION:
                raise AstralError("this tokeniser is from a newer astral_allennlp; upgrade")
            return cls(**settings)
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


def cut_into_sentences(text: str, offsets: Offsets, starts: Iterable[int]) -> Document:
    """A document of the words at `offsets`, with a sentence beginning at each of `starts`."""
    edges = [*starts, len(offsets)]
    pieces = (tuple(offsets[start:end]) for start, end in zip(edges, edges[1:], strict=False))
    sentences = (Sentence(tuple(text[a:b] for a, b in piece), offsets=piece) for piece in pieces)
    return Document(text, tuple(sentences))


def _gap(offsets: Offsets, position: int) -> tuple[int, int]:
    return offsets[position - 1][1], offsets[position][0]


def _breaks(text: str, offsets: Offsets) -> Iterator[tuple[int, bool]]:
    """Each word that follows a full stop or a blank line, and whether it was a blank line."""
    stop = ""
    for position, (start, end) in enumerate(offsets):
        word = text[start:end]
        gap = text[offsets[position - 1][1] : start] if position else ""
        if "\u2029" in gap or len(gap) > 1 and len(_LINE_BREAK.findall(gap)) > 1:
            yield position, True
        elif stop and not gap and _CLOSER.fullmatch(word):
            continue
        elif stop and (gap or stop != "." and not (stop + word).isascii()):
            yield position, False
        stop = word if _FULL_STOP.fullmatch(word) else ""
