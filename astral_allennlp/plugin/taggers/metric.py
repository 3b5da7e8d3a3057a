from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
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

#: A metric's key is one of these, a hyphen, and its row of the table, as in `recall-PER`.
MEASURES = ("precision", "recall", "f1-measure")


@dataclass(frozen=True)
class Measurement:
    """A precision, a recall or an F1, from 0 to 1, and its 95% interval.

    >>> print(Measurement(0.8125, (0.74, 0.869)))
    81.25 (74.0-86.9)
    """

    value: float
    interval: Optional[Interval] = None

    def __str__(self) -> str:
        ends = "-".join(f"{100 * end:.1f}" for end in self.interval or ())
        return f"{100 * self.value:.2f}" + f" ({ends})" * bool(ends)

    def widened(self, factor: float) -> "Measurement":
        """With the ends of its interval `factor` times as far from its value."""
        if not self.interval or factor == 1:
            return self
        low, high = (self.value + factor * (end - self.value) for end in self.interval)
        return Measurement(self.value, (max(low, 0.0), min(high, 1.0)))


@dataclass(frozen=True)
class SpanScores:
    """Each measure by row of the score table: a type, `overall`, `per-word` and so on."""

    precision: Mapping[str, Measurement]
    recall: Mapping[str, Measurement]
    f1: Mapping[str, Measurement]

    def to_metrics(self) -> dict[str, float]:
        """As AllenNLP wants them: numbers, under keys such as `interval-low-recall-PER`."""
        metrics = {}
        for measure, rows in zip(MEASURES, (self.precision, self.recall, self.f1), strict=True):
            for row, each in rows.items():
                metrics[key := f"{measure}-{row}"] = each.value
                if each.interval:
                    metrics[f"interval-low-{key}"], metrics[f"interval-high-{key}"] = each.interval
        return metrics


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
        #: The scores of the last whole pass over some data, which AllenNLP's trainer drops.
        self.latest: Optional[SpanScores] = None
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
        return (self.finish() if reset else _scores([self._rows], [])).to_metrics()

    def finish(self, widening: float = 1) -> SpanScores:
        """Ends a pass, and gives the scores of all the workers of a distributed run together.

        The intervals are made `widening` times as wide.
        """
        shares = from_every_worker(self._rows)
        self._seen = set().union(*from_every_worker(self._seen))
        units = resampling_units(sum(from_every_worker(self._sentences), []))
        self.reset()
        self.latest = _scores(shares, units, widening)
        return self.latest


def _scores(
    shares: Sequence[Mapping[str, Counts]],
    units: Sequence[Mapping[str, Counts]],
    widening: float = 1,
) -> SpanScores:
    """From each worker's counts by row. The intervals resample `units`, if there are any."""
    precision: dict[str, Measurement] = {}
    recall: dict[str, Measurement] = {}
    f1: dict[str, Measurement] = {}
    for row in sorted({"overall", "per-word"}.union(*shares)):
        counts = sum((share.get(row, Counts()) for share in shares), Counts())
        own = [unit.get(row, Counts()) for unit in units]
        intervals = astuple(score_intervals(own)) if own else (None, None, None)
        measured = map(Measurement, (counts.precision, counts.recall, counts.f1), intervals)
        precision[row], recall[row], f1[row] = (each.widened(widening) for each in measured)
    # Only gold entities are sorted into seen and unseen, so that row has just a recall.
    precision.pop("unseen", None)
    f1.pop("unseen", None)
    return SpanScores(precision, recall, f1)


def _word_tags(spans: Iterable[Span], words: Sequence[str]) -> list[tuple[int, str]]:
    """The position and BIO tag of each word that is in an entity."""
    tags = encode(spans, len(words))
    return [(i, tag) for i, tag in enumerate(tags) if tag != OUTSIDE]


def _spelling(words: Sequence[str], span: Span) -> str:
    """The entity's text without spaces, which is how `astral score` compares names."""
    return "".join("".join(words[span.start : span.end]).split())
