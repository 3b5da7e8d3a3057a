"""Finds the words that say what comes next, such as `password` and `account number`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import regex

from astral_allennlp.tagging.rules.personal.recognisers import Announced, Recogniser
from astral_allennlp.text.phrases import PhraseMatcher

# `first_name`, `e-mail` and `tel5550147` hold cues too.
_AS_SPACES = str.maketrans("0123456789_-./'°", " " * 16)
_DIGIT = regex.compile(r"\d")
_BETWEEN_WORDS = regex.compile(r"\W+")


@dataclass
class Meaning:
    #: The type of a number that follows the cue.
    number_label: str | None = None
    announces: list[tuple[Recogniser, Announced]] = field(default_factory=list)


@dataclass(frozen=True)
class Cue:
    start: int
    end: int
    meaning: Meaning


class CueFinder:
    def __init__(self, recognisers: Iterable[Recogniser]) -> None:
        self._matcher: PhraseMatcher[Meaning] = PhraseMatcher(str.lower)
        for recogniser in recognisers:
            for meaning in self._meanings(recogniser.cues):
                meaning.number_label = meaning.number_label or recogniser.label
            for announced in recogniser.announced:
                for meaning in self._meanings(announced.cues):
                    meaning.announces.append((recogniser, announced))

    def find(self, text: str) -> list[Cue]:
        """They do not overlap: in `file name`, the longer cue hides `name`."""
        cues: list[Cue] = []
        for start, end, meaning in self._matcher.find(text.translate(_AS_SPACES)):
            if _DIGIT.search(text, start, end):  # `C-183 P` is not the cue `c.p`
                continue
            if cues and start == cues[-1].start:
                cues[-1] = Cue(start, end, meaning)
            elif not cues or start >= cues[-1].end:
                cues.append(Cue(start, end, meaning))
        return cues

    def _meanings(self, cues: Iterable[str]) -> Iterator[Meaning]:
        for cue in cues:
            spaced = cue.translate(_AS_SPACES)
            for spelling in {spaced, _BETWEEN_WORDS.sub("", spaced)}:  # the second as `firstName`
                yield self._matcher.add(spelling, Meaning())
