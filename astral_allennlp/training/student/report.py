"""Measures a student beside its teacher."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from more_itertools import constrained_batches

from astral_allennlp.analysis.scoring.counts import Counts, Interval, judgeable
from astral_allennlp.analysis.scoring.intervals import resampling_units, score_intervals
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document
from astral_allennlp.training.student.teacher_labels import count_words

_TIMED_SECONDS = 3
_TIMED_BATCH_WORDS = 1000


@dataclass(frozen=True)
class F1:
    value: float
    #: At 95%.
    interval: Interval

    @classmethod
    def of(cls, expected: Sequence[Document], found: Sequence[Document]) -> "F1":
        """Both hold the same sentences."""
        counts = [
            (number, {"all": Counts.of(judgeable(gold.spans, gold), judgeable(own.spans, gold))})
            for number, (first, second) in enumerate(zip(expected, found, strict=True))
            for gold, own in zip(first.sentences, second.sentences, strict=True)
        ]
        units = [unit["all"] for unit in resampling_units(counts)]
        return cls(sum(units, Counts()).f1, score_intervals(units).f1)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{100 * self.value:.1f} ({100 * low:.1f} to {100 * high:.1f})"


@dataclass(frozen=True)
class StudentReport:
    """Its mappings have the keys `teacher` and `student`."""

    words_a_second: Mapping[str, float]
    #: The student's F1 against the teacher's entities, on text that it was not trained on.
    agreement: F1
    held_out_words: int
    #: On the split `gold_split` of the labelled data. Empty if there was none.
    f1: Mapping[str, F1]
    gold_split: str | None

    def __str__(self) -> str:
        rows = [
            ("", "Words a second", f"F1 on {self.gold_split} (95% interval)" if self.f1 else "")
        ]
        rows += [
            (name, f"{rate:,.0f}", str(self.f1.get(name, "")))
            for name, rate in self.words_a_second.items()
        ]
        times = self.words_a_second["student"] / self.words_a_second["teacher"]
        lines = [
            *(f"{name:<7}  {rate:>14}  {f1}".rstrip() for name, rate, f1 in rows),
            f"The student is {times:,.1f} times as fast. On {self.held_out_words:,} held-out "
            f"words, it agrees with the teacher at an F1 of {self.agreement}.",
        ]
        return "\n".join(lines)


def words_a_second(tagger: Tagger, documents: Sequence[Document]) -> float:
    """From raw text to results, on as many of the documents as it tags in a few seconds."""
    words, start = 0, time.perf_counter()
    for batch in constrained_batches(
        documents, _TIMED_BATCH_WORDS, get_len=lambda each: count_words([each]), strict=False
    ):
        words += sum(len(result.words) for result in tagger.pipe(each.text for each in batch))
        if time.perf_counter() - start > _TIMED_SECONDS:
            break
    return words / (time.perf_counter() - start)
