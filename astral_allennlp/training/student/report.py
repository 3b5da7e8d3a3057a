"""Measures a student beside its teacher."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.plugin.taggers.metric import Measurement, SpanF1
from astral_allennlp.tagging.batching import in_batches
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document
from astral_allennlp.training.score_table import aligned

_TIMED_SECONDS = 3
_TIMED_BATCH_WORDS = 1000


def f1_of(expected: Sequence[Document], found: Sequence[Document]) -> Measurement:
    """Both hold the same sentences."""
    metric = SpanF1()
    numbers = [number for number, document in enumerate(expected) for _ in document.sentences]
    metric([each.spans for each in sentences_in(found)], sentences_in(expected), numbers)
    return metric.finish().f1["overall"]


@dataclass(frozen=True)
class StudentReport:
    """Both models' speed and F1, under the keys `teacher` and `student`."""

    words_a_second: Mapping[str, float]
    #: The student's F1 against the teacher's entities, on text that it was not trained on.
    agreement: Measurement
    held_out_words: int
    #: On the split `gold_split` of the labelled data. Empty if there was none.
    f1: Mapping[str, Measurement]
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
        return (
            f"{aligned(rows)}\nThe student is {times:,.1f} times as fast. "
            f"On {self.held_out_words:,} held-out words, it agrees with the teacher "
            f"at an F1 of {self.agreement}."
        )


def words_a_second(tagger: Tagger, documents: Sequence[Document]) -> float:
    """From raw text to results, on as many of the documents as it tags in a few seconds."""
    words, start = 0, time.perf_counter()
    for batch in in_batches(documents, _TIMED_BATCH_WORDS):
        words += sum(len(result.words) for result in tagger.pipe(each.text for each in batch))
        if time.perf_counter() - start > _TIMED_SECONDS:
            break
    return words / (time.perf_counter() - start)
