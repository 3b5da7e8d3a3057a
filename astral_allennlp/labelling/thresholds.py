"""Chooses a threshold that holds a precision, or a recall, on text that is still to come.

The threshold that just reaches a precision on some gold data misses it on new text half the time.
So the choice goes by the lower end of an interval, which allows for three things:

- The gold data is a sample, and so is the new text, which is taken to be as large.
- The mentions of one name tend to be right or wrong together, and so do the entities of one
  document. Entities are grouped in both ways, and the grouping with the wider interval decides.
- Of many thresholds, one would pass by luck. They are tried in an order that is fixed beforehand,
  and the search ends at the first that fails (fixed-sequence testing).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from math import ceil, inf

import numpy as np
from more_itertools import last

from astral_allennlp.analysis.scoring.counts import MIN_UNITS, judgeable
from astral_allennlp.analysis.scoring.intervals import Proportion, mean_cluster_size
from astral_allennlp.archive.manifest import Calibrator, Estimate, Promise
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.calibration import calibrated_score
from astral_allennlp.text.document import Document, Span

# New text scores under the lower end of a 90% interval one time in twenty.
_CONFIDENCE = 0.9
# The thresholds that are tried are this many quantiles of the scores.
_CANDIDATES = 200
# The gold that is asked for is this many times what would just suffice if its scores stayed the
# same. That makes a promise likely (80%), where the bare amount would give an even chance.
_GOLD_MARGIN = 1.85
# A model that would need more entities than this is too near the minimum to say that it reaches it.
_MOST_GOLD_TO_ASK = 100_000


class CannotPromise(AstralError):
    """The gold data does not show that any threshold holds the minimum. The message says why."""


@dataclass(frozen=True)
class JudgedEntities:
    """The entities that are in gold data or were found in it. Each array has an item for each."""

    #: Calibrated. An entity that the model missed has -1, which meets no threshold.
    scores: np.ndarray
    is_gold: np.ndarray
    #: The number of its document, and a number that it shares with all mentions of its name.
    documents: np.ndarray
    names: np.ndarray

    @classmethod
    def of(
        cls, gold: Sequence[Document], found: Iterable[Iterable[Span]], calibrator: Calibrator
    ) -> "JudgedEntities":
        """`found` has the network's spans for each sentence of each document, in order."""
        sentences = [(n, each) for n, document in enumerate(gold) for each in document.sentences]
        names: dict[str, int] = {}
        rows = []
        for (document, sentence), spans in zip(sentences, found, strict=True):
            scores = {span: calibrated_score(calibrator, span) for span in spans}
            for span in judgeable(dict.fromkeys([*scores, *sentence.all_spans]), sentence):
                spelling = "".join(sentence.words[span.start : span.end]).casefold()
                name = names.setdefault(spelling, len(names))
                rows.append((scores.get(span, -1.0), span in sentence.all_spans, document, name))
        return cls(*map(np.array, zip(*rows, strict=True)))

    def proportions(self, measure: str, thresholds: Sequence[float]) -> list[Proportion]:
        """The `precision` or the `recall` at each threshold, as evidence about new text."""
        name_size = mean_cluster_size(np.bincount(self.names))
        by_grouping = []
        for units in [self.names, self.documents] if np.ptp(self.documents) else [self.names]:
            # A high threshold leaves too few errors to show how they cluster, so all the errors
            # stand in. If even those are few, each name is taken to be right or wrong throughout.
            overall = self._proportion(measure, 0.0, units, name_size).design_effect
            by_grouping.append([self._proportion(measure, t, units, overall) for t in thresholds])
        widest = (
            max(each, key=lambda proportion: proportion.shrinkage(_CONFIDENCE))
            for each in zip(*by_grouping, strict=True)
        )
        # New text adds as much noise as the gold data has, which doubles the variance.
        return [replace(each, design_effect=2 * each.design_effect) for each in widest]

    def _proportion(
        self, measure: str, threshold: float, units: np.ndarray, assumed_effect: float
    ) -> Proportion:
        kept = self.scores >= threshold
        correct = np.bincount(units, kept & self.is_gold)
        trials = np.bincount(units, self.is_gold if measure == "recall" else kept)
        total = max(float(trials.sum()), 1)
        value = float(correct.sum()) / total
        # What resampling the units would give, by formula, since hundreds of thresholds are tried.
        variance = float(np.square(correct - value * trials).sum()) / total**2
        return Proportion.of(value, trials, variance, assumed_effect)


@dataclass(frozen=True)
class _TriedThreshold:
    threshold: float
    measured: Proportion
    #: What to expect of the measure. For a precision that is the mean score, which needs no labels.
    predicted: float


def choose_threshold(judged: JudgedEntities, measure: str, minimum: float) -> tuple[float, Promise]:
    """The threshold that holds `minimum` of one measure and gives up the least of the other.

    `measure` is `precision` or `recall`. Raises `CannotPromise` if no threshold holds it.
    """
    candidates = _candidates(judged, measure)
    chosen = _search(candidates, minimum)
    if chosen is None:
        message = _explain(candidates, measure, minimum, int(judged.is_gold.sum()))
        if 1 < (documents := len(set(judged.documents))) < MIN_UNITS:
            message += f" It has only {documents} documents: text from others would show the most."
        raise CannotPromise(message)
    (precision,), (recall,) = (
        judged.proportions(each, [chosen.threshold]) for each in ("precision", "recall")
    )
    return chosen.threshold, Promise(measure, minimum, _estimate(precision), _estimate(recall))


def _estimate(measured: Proportion) -> Estimate:
    return Estimate(measured.value, *measured.interval(_CONFIDENCE))


def _growth_needed(measured: Proportion, value: float, minimum: float) -> float:
    """How many times as much gold would lift the low end of `value`'s interval to `minimum`."""
    if value <= minimum:
        return inf
    return measured.shrinkage(_CONFIDENCE) * minimum * (1 - minimum) / (value - minimum) ** 2


def _candidates(judged: JudgedEntities, measure: str) -> list[_TriedThreshold]:
    """In order from the best for `measure` to the best for the other one."""
    scores = judged.scores[judged.scores >= 0]
    quantiles = np.quantile(scores, np.linspace(0, 1, _CANDIDATES + 1), method="lower")
    # The lowest score is replaced by 0, which keeps whatever new text brings.
    thresholds = [0.0, *np.unique(quantiles)[1:].tolist()]
    pairs = list(zip(thresholds, judged.proportions(measure, thresholds), strict=True))
    if measure == "recall":
        return [_TriedThreshold(threshold, recall, recall.value) for threshold, recall in pairs]
    return [
        _TriedThreshold(threshold, precision, float(scores[scores >= threshold].mean()))
        for threshold, precision in reversed(pairs)
    ]


def _search(candidates: Sequence[_TriedThreshold], minimum: float) -> _TriedThreshold | None:
    """Starts from the candidate that is likeliest to pass, and goes on until one fails.

    For precision that is not the highest threshold, which leaves too few entities to show anything.
    """
    growths = [_growth_needed(each.measured, each.predicted, minimum) for each in candidates]
    in_order = candidates[growths.index(min(growths)) :]
    return last(takewhile(lambda each: _estimate(each.measured).low >= minimum, in_order), None)


def _explain(
    candidates: Sequence[_TriedThreshold], measure: str, minimum: float, entities: int
) -> str:
    needed = min(
        _growth_needed(each.measured, min(each.predicted, each.measured.value), minimum)
        for each in candidates
    )
    best = max((_estimate(each.measured) for each in candidates), key=lambda estimate: estimate.low)
    growth = _GOLD_MARGIN * max(needed, 1.0)
    if (growth - 1) * entities <= _MOST_GOLD_TO_ASK:
        cause = (
            f"The model seems to reach it, but {entities:,} gold entities are too few to show "
            f"that. It needs about {_round_up((growth - 1) * entities):,} more, which is "
            f"{growth:,.1f} times as much labelled text in all."
        )
    elif needed < inf or best.high >= minimum:
        cause = (
            f"On these {entities:,} gold entities the model is at best within noise of it. "
            "More gold may settle that, but more training data is likelier to help."
        )
    else:
        cause = "The model does not reach it at any threshold, so more gold would not help."
    lower = (percent / 100 for percent in range(ceil(100 * minimum) - 1, 0, -1))
    if most := next((each for each in lower if _search(candidates, each)), None):
        cause += f" This gold supports --min-{measure} {most:g}."
    return f"A {measure} of {minimum:g} cannot be promised. {cause}"


def _round_up(count: float) -> int:
    """To two significant digits."""
    step = 10 ** max(len(str(ceil(count))) - 2, 0)
    return step * ceil(count / step)
