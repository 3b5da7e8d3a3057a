from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from typing import Dict, Optional

from allennlp.training.metrics import Metric

from astral_allennlp.analysis.scoring.counts import (
    INNER,
    OUTER,
    Counts,
    Interval,
    inner_spans,
    judgeable,
)
from astral_allennlp.analysis.scoring.intervals import resampling_units, score_intervals
from astral_allennlp.corpus.schemes import GROUPS, OUTSIDE, encode
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.text.document import Sentence, Span, outermost_like

#: A score's key is one of these, a hyphen, and its row of the table, as in `recall-PER`.
MEASURES = ("precision", "recall", "f1-measure")
_INTERVAL_ENDS = ("interval-low-", "interval-high-")


def interval_of(metrics: Mapping[str, float], key: str, prefix: str = "") -> Optional[Interval]:
    """The 95% interval of the score `prefix + key`, if the metrics have one."""
    low, high = (metrics.get(prefix + end + key) for end in _INTERVAL_ENDS)
    return None if low is None or high is None else (low, high)


def widened(metrics: Mapping[str, float], factor: float) -> dict[str, float]:
    """The metrics, with the ends of each interval `factor` times as far from its score."""
    ends = {
        end + key: min(max(score + factor * (metrics[end + key] - score), 0.0), 1.0)
        for key, score in metrics.items()
        for end in _INTERVAL_ENDS
        if end + key in metrics
    }
    return {**metrics, **ends}


@Metric.register("astral_span_f1")
class SpanF1(Metric):
    """Registered as `astral_span_f1`: exact-match precision, recall and F1, overall and per type.

    It also gives ASTRAL's F1 over the BIO tags of single words (`per-word`), and the recall on
    entities whose words were never an entity in the sentences passed to `learn` (`recall-unseen`).
    With `nested` it scores every span, and the `outer` and `inner` ones apart.
    """

    def __init__(self, nested: bool = False) -> None:
        self._nested = nested
        self._seen: set[str] = set()
        self.reset()

    def reset(self) -> None:
        #: By row of the score table: a type, `overall` and so on.
        self._rows: defaultdict[str, Counts] = defaultdict(Counts)
        #: Each sentence's document, and its counts by row, for the intervals.
        self._sentences: list[tuple[int, dict[str, Counts]]] = []

    @property
    def overall(self) -> Counts:
        return self._rows["overall"]

    def learn(self, sentences: Iterable[Sentence]) -> None:
        self._seen.update(_spelling(s.words, span) for s in sentences for span in s.all_spans)

    def forget_names(self) -> None:
        self._seen = set()

    def __call__(
        self,
        predictions: Sequence[Sequence[Span]],
        gold: Sequence[Sentence],
        documents: Optional[Sequence[int]] = None,
    ) -> None:
        """With `documents`, the number of each sentence's document, the scores get intervals."""
        for number, (predicted, sentence) in enumerate(zip(predictions, gold, strict=True)):
            found = judgeable(predicted, sentence)
            spans = judgeable(sentence.all_spans if self._nested else sentence.spans, sentence)
            rows = self._count(found, spans, sentence.words) if found or spans else {}
            for row, counts in rows.items():
                self._rows[row] += counts
            if documents:
                self._sentences.append((documents[number], rows))

    def _count(
        self, found: list[Span], gold: list[Span], words: Sequence[str]
    ) -> dict[str, Counts]:
        """One sentence's counts, by row."""
        counted: defaultdict[str, Counts] = defaultdict(Counts)
        inner = inner_spans(gold, found) if self._nested else ()
        for span in {*found, *gold}:
            is_gold, is_found = span in gold, span in found
            rows = {"overall", span.label, GROUPS.get(span.label[-4:], "overall")}
            if self._nested:
                rows.add(INNER if span in inner else OUTER)
            if self._seen and is_gold and _spelling(words, span) not in self._seen:
                rows.add("unseen")
            for row in rows:
                counted[row] += Counts(int(is_gold), int(is_found), int(is_gold and is_found))
        counted["per-word"] += Counts.of(
            *(_word_tags(outermost_like(gold, each), words) for each in (gold, found))
        )
        return dict(counted)

    def get_metric(self, reset: bool = False) -> Dict[str, float]:
        """With `reset`, the scores are those of all the workers of a distributed run together."""
        shares, units, metrics = [self._rows], [], {}
        if reset:
            shares = from_every_worker(self._rows)
            self._seen = set().union(*from_every_worker(self._seen))
            units = resampling_units(sum(from_every_worker(self._sentences), []))
            self.reset()
        for row in sorted({"overall", "per-word"}.union(*shares)):
            counts = sum((share.get(row, Counts()) for share in shares), Counts())
            scores = zip(MEASURES, (counts.precision, counts.recall, counts.f1), strict=True)
            own = {name: score for name, score in scores if row != "unseen" or name == "recall"}
            if units:
                intervals = score_intervals([unit.get(row, Counts()) for unit in units])
                for name, interval in zip(MEASURES, astuple(intervals), strict=True):
                    if name in own:
                        own.update(
                            zip((end + name for end in _INTERVAL_ENDS), interval, strict=True)
                        )
            metrics.update({f"{name}-{row}": value for name, value in own.items()})
        return metrics


def _word_tags(spans: Iterable[Span], words: Sequence[str]) -> list[tuple[int, str]]:
    """The position and BIO tag of each word that is in an entity."""
    tags = encode(spans, len(words))
    return [(i, tag) for i, tag in enumerate(tags) if tag != OUTSIDE]


def _spelling(words: Sequence[str], span: Span) -> str:
    """The entity's text without spaces, which is how `astral score` compares names."""
    return "".join("".join(words[span.start : span.end]).split())
