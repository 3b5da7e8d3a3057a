from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Dict, Optional

from allennlp.training.metrics import Metric

from astral_allennlp.corpus.counts import MIN_UNITS, Counts, bootstrap_intervals, judgeable
from astral_allennlp.corpus.schemes import GROUPS, OUTSIDE, encode
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.text.document import Sentence, Span

#: The ends of the 95% bootstrap interval of the overall F1.
F1_INTERVAL_KEYS = ("f1-interval-low", "f1-interval-high")
# Fewer than `astral score` draws, because the interval is computed after every epoch.
_RESAMPLES = 2_000


@Metric.register("astral_span_f1")
class SpanF1(Metric):
    """Registered as `astral_span_f1`: exact-match precision, recall and F1, overall and per type.

    It also gives ASTRAL's F1 over the BIO tags of single words (`per-word`), and the recall on
    entities whose words were never an entity in the sentences passed to `learn` (`recall-unseen`).
    """

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self.reset()

    def reset(self) -> None:
        #: By row of the score table: a type, `overall` and so on.
        self._rows: defaultdict[str, Counts] = defaultdict(Counts)
        #: Each sentence's document and overall counts, for the interval.
        self._sentences: list[tuple[int, Counts]] = []

    @property
    def overall(self) -> Counts:
        return self._rows["overall"]

    def learn(self, sentences: Iterable[Sentence]) -> None:
        self._seen.update(_spelling(s.words, span) for s in sentences for span in s.spans)

    def __call__(
        self,
        predictions: Sequence[Sequence[Span]],
        gold: Sequence[Sentence],
        documents: Optional[Sequence[int]] = None,
    ) -> None:
        """With `documents`, the number of each sentence's document, the F1 gets an interval."""
        for row, (predicted, sentence) in enumerate(zip(predictions, gold, strict=True)):
            found, spans = judgeable(predicted, sentence), judgeable(sentence.spans, sentence)
            if found or spans:
                self._count(set(found), set(spans), sentence.words)
            if documents:
                self._sentences.append((documents[row], Counts.of(spans, found)))

    def _count(self, found: set[Span], gold: set[Span], words: tuple[str, ...]) -> None:
        for span in found | gold:
            is_gold, is_found = span in gold, span in found
            counts = Counts(int(is_gold), int(is_found), int(is_gold and is_found))
            rows = {"overall", span.label, GROUPS.get(span.label[-4:], "overall")}
            if self._seen and is_gold and _spelling(words, span) not in self._seen:
                rows.add("unseen")
            for row in rows:
                self._rows[row] += counts
        self._rows["per-word"] += Counts.of(_word_tags(gold, words), _word_tags(found, words))

    def get_metric(self, reset: bool = False) -> Dict[str, float]:
        """With `reset`, the scores are those of all the workers of a distributed run together."""
        shares, metrics = [self._rows], {}
        if reset:
            shares = from_every_worker(self._rows)
            self._seen = set().union(*from_every_worker(self._seen))
            metrics = _f1_interval(sum(from_every_worker(self._sentences), []))
            self.reset()
        for row in sorted({"overall", "per-word"}.union(*shares)):
            counts = sum((share.get(row, Counts()) for share in shares), Counts())
            metrics[f"recall-{row}"] = counts.recall
            if row != "unseen":
                metrics[f"precision-{row}"] = counts.precision
                metrics[f"f1-measure-{row}"] = counts.f1
        return metrics


def _f1_interval(sentences: Sequence[tuple[int, Counts]]) -> Dict[str, float]:
    """Resamples documents if there are enough, or else sentences. Empty for too few of either."""
    documents: defaultdict[int, Counts] = defaultdict(Counts)
    for document, counts in sentences:
        documents[document] += counts
    units = list(documents.values()) if len(documents) >= MIN_UNITS else [c for _, c in sentences]
    if len(units) < MIN_UNITS:
        return {}
    # Sorted, so that the draws do not depend on how the sentences were batched or shared out.
    units.sort(key=lambda counts: (counts.gold, counts.found, counts.correct))
    return dict(zip(F1_INTERVAL_KEYS, bootstrap_intervals(units, _RESAMPLES).f1, strict=True))


def _word_tags(spans: Iterable[Span], words: Sequence[str]) -> list[tuple[int, str]]:
    """The position and BIO tag of each word that is in an entity."""
    return [(i, tag) for i, tag in enumerate(encode(spans, len(words))) if tag != OUTSIDE]


def _spelling(words: Sequence[str], span: Span) -> str:
    """The entity's text without spaces, which is how `astral score` compares names."""
    return "".join("".join(words[span.start : span.end]).split())
