"""Scores a tagger on raw text, by character offsets, so that it must find the words itself too."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from astral_allennlp.analysis.scoring.counts import Counts
from astral_allennlp.analysis.scoring.intervals import score_intervals
from astral_allennlp.archive.manifest import SplitScores
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document, Sentence, Span

#: The types that every corpus and every peer marks.
COMMON_TYPES = "PER", "ORG", "LOC"

# Corpora and models differ on these, so they count on neither side.
_CORE = re.compile(r"(?:the\s+)?(.+?)(?:\s*['’]s)?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Gold:
    """A text and its labels. All offsets count characters."""

    text: str
    entities: tuple[Span, ...]
    words: tuple[tuple[int, int], ...]
    #: The words whose labels are unknown.
    unknown: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Gold":
        """The words are joined by spaces, and each sentence has a line."""
        placed = Document.from_sentences(sentences).sentences
        return cls(
            "\n".join(" ".join(sentence.words) for sentence in placed),
            tuple(Span(*s.extent(span), span.label) for s in placed for span in s.spans),
            tuple(offsets for s in placed for offsets in s.offsets),
            tuple(s.offsets[i] for s in placed for i in s.unknown),
        )

    def comparable(self, entities: Iterable[Span], types: Collection[str]) -> set[Span]:
        """Those of the `types` that touch no unknown word, without `the` and `'s`."""
        return {
            Span(*core.span(1), span.label)
            for span in entities
            if span.label in types and (core := _CORE.fullmatch(self.text, span.start, span.end))
            if not any(start < span.end and span.start < end for start, end in self.unknown)
        }


def score_tagger(tagger: Tagger, golds: Sequence[Gold], types: Collection[str]) -> SplitScores:
    results = tagger.pipe(gold.text for gold in golds)
    found = [[Span(e.start, e.end, e.label) for e in result.entities] for result in results]
    return score(golds, found, types)


def score(
    golds: Sequence[Gold], found: Sequence[Sequence[Span]], types: Collection[str]
) -> SplitScores:
    """`found` has each text's entities. The interval comes from resampling the texts."""

    def counts(wanted: Collection[str]) -> list[Counts]:
        return [
            Counts.of(gold.comparable(gold.entities, wanted), gold.comparable(entities, wanted))
            for gold, entities in zip(golds, found, strict=True)
        ]

    total = sum(counts(types), Counts())
    by_type = {label: sum(counts({label}), Counts()) for label in sorted(types)}
    return SplitScores(
        total.precision,
        total.recall,
        total.f1,
        score_intervals(counts(types)).f1,
        {label: each.f1 for label, each in by_type.items() if each.gold},
    )
