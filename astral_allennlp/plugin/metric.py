from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Dict

from allennlp.training.metrics import Metric

from astral_allennlp.corpus.schemes import GROUPS, OUTSIDE, encode
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.text.document import Sentence, Span


@Metric.register("astral_span_f1")
class SpanF1(Metric):
    """Registered as `astral_span_f1`: exact-match precision, recall and F1, overall and per type.

    Also ASTRAL's F1 over the BIO tags of single words (`per-word`), and the recall on entities
    whose words were never an entity in what was `learn`ed (`recall-unseen`).
    """

    def __init__(self) -> None:
        # Keyed by (row of the score table, "gold" or "found" or "correct").
        self._counts: Counter[tuple[str, str]] = Counter()
        self._seen: set[str] = set()

    def learn(self, sentences: Iterable[Sentence]) -> None:
        self._seen.update(_spelling(s.words, span) for s in sentences for span in s.spans)

    def __call__(self, predictions: Sequence[Sequence[Span]], gold: Sequence[Sentence]) -> None:
        for found, sentence in zip(predictions, gold, strict=True):
            found, spans = _judgeable(found, sentence), _judgeable(sentence.spans, sentence)
            if found or spans:
                self._count(found, spans, sentence.words)

    def _count(self, found: Sequence[Span], gold: Sequence[Span], words: tuple[str, ...]) -> None:
        correct = set(found) & set(gold)
        for kind, spans in (("gold", gold), ("found", found), ("correct", correct)):
            for span in spans:
                rows = {"overall", span.label, GROUPS.get(span.label[-4:], "overall")}
                if self._seen and kind != "found" and _spelling(words, span) not in self._seen:
                    rows.add("unseen")
                self._counts.update((row, kind) for row in rows)
        for ours, theirs in zip(encode(found, len(words)), encode(gold, len(words)), strict=True):
            self._counts["per-word", "found"] += ours != OUTSIDE
            self._counts["per-word", "gold"] += theirs != OUTSIDE
            self._counts["per-word", "correct"] += ours == theirs != OUTSIDE

    def get_metric(self, reset: bool = False) -> Dict[str, float]:
        counts = self._counts
        if reset:
            counts = sum(from_every_worker(counts), Counter())
            self._seen = set().union(*from_every_worker(self._seen))
        metrics = {}
        for row in sorted({"overall", "per-word", *(row for row, _ in counts)}):
            gold, found, correct = (counts[row, kind] for kind in ("gold", "found", "correct"))
            metrics[f"recall-{row}"] = correct / max(gold, 1)
            if row != "unseen":
                metrics[f"precision-{row}"] = correct / max(found, 1)
                metrics[f"f1-measure-{row}"] = 2 * correct / max(gold + found, 1)
        if reset:
            self.reset()
        return metrics

    def reset(self) -> None:
        self._counts = Counter()


def _spelling(words: Sequence[str], span: Span) -> str:
    """Spaces aside, as `astral score` has it."""
    return "".join("".join(words[span.start : span.end]).split())


def _judgeable(spans: Iterable[Span], sentence: Sentence) -> list[Span]:
    """The spans that the sentence's labels can show to be right or wrong.

    That leaves out a span of a type that the sentence was not labelled for, and one that touches
    a `?` or an entity whose edge a `?` hides.
    """
    doubtful, known = sentence.doubtful, sentence.known_types
    return [
        span
        for span in spans
        if (known is None or span.label in known)
        and doubtful.isdisjoint(range(span.start, span.end))
    ]
