"""Chooses a threshold that holds a precision, or a recall, on text that is still to come.

The threshold that just reaches a precision on some gold data misses it on new text half the time.
So the choice goes by the lower end of an interval, which allows for three things:

- The gold data is a sample, and so is the new text, which is taken to be as large.
- A name that recurs in a document tends to be right or wrong throughout, so a document's entities
  count for fewer than they are.
- Of many thresholds, one would pass by luck. They are tried in an order that is fixed beforehand,
  and the search ends at the first that fails (fixed-sequence testing).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from math import ceil, inf, sqrt

import numpy as np
from more_itertools import last

from astral_allennlp.analysis.scoring.counts import MIN_UNITS, judgeable
from astral_allennlp.archive.manifest import Calibrator, Estimate, Promise
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.calibration import calibrated_score
from astral_allennlp.text.document import Document, Span

#: How often new text scores above the lower end of an interval, and how often below the upper.
CONFIDENCE = 0.95

# The thresholds that are tried are this many quantiles of the scores.
_CANDIDATES = 200
# Where a threshold leaves few errors, they say little about how errors cluster. The clustering of
# all the entities then stands in, with the weight of this many errors.
_PRIOR_ERRORS = 2
# The gold that is asked for is this many times what would just suffice if its scores stayed the
# same. That makes a promise likely (80%), where the bare amount would give an even chance.
_GOLD_MARGIN = 1.85
# A model that would need more entities than this is too near the minimum to say that it reaches it.
_MOST_GOLD_TO_ASK = 100_000


class CannotPromise(AstralError):
    """The gold data does not show that any threshold holds the minimum. The message says why."""


@dataclass(frozen=True)
class JudgedEntities:
    """The entities that a model found in gold data. Each array but `gold` has an item for each."""

    scores: np.ndarray
    correct: np.ndarray
    #: The number of its unit: a document, or a sentence if there are too few documents.
    units: np.ndarray
    #: How many gold entities each unit holds.
    gold: np.ndarray

    @classmethod
    def of(
        cls, gold: Sequence[Document], found: Iterable[Iterable[Span]], calibrator: Calibrator
    ) -> "JudgedEntities":
        """`found` has the network's spans for each sentence of each document, in order."""
        sentences = [(n, each) for n, document in enumerate(gold) for each in document.sentences]
        if len(gold) < MIN_UNITS:
            sentences = list(enumerate(sentence for _, sentence in sentences))
        scores, correct, units = [], [], []
        counts = np.zeros(len(sentences))
        for (unit, sentence), spans in zip(sentences, found, strict=True):
            counts[unit] += len(judgeable(sentence.all_spans, sentence))
            for span in judgeable(spans, sentence):
                scores.append(calibrated_score(calibrator, span))
                correct.append(span in sentence.all_spans)
                units.append(unit)
        return cls(np.array(scores), np.array(correct, bool), np.array(units, int), counts)

    def share(self, measure: str, threshold: float) -> "Share":
        """The `precision` or the `recall` of the entities that meet a threshold."""
        overall = self._share(measure, 0.0, usual_design_effect=1.0)
        return self._share(measure, threshold, overall.design_effect)

    def _share(self, measure: str, threshold: float, usual_design_effect: float) -> "Share":
        kept, size = self.scores >= threshold, len(self.gold)
        hits = np.bincount(self.units[kept & self.correct], minlength=size)
        if measure == "recall":
            return Share.of(hits, self.gold, usual_design_effect)
        return Share.of(hits, np.bincount(self.units[kept], minlength=size), usual_design_effect)


@dataclass(frozen=True)
class Share:
    """A precision or a recall, and how much evidence there is for it."""

    value: float
    entities: int
    units: int
    #: How many times its variance is that of independent entities. It is at least 1.
    design_effect: float

    @classmethod
    def of(cls, hits: np.ndarray, trials: np.ndarray, usual_design_effect: float) -> "Share":
        """From the counts of each unit."""
        entities, units = int(trials.sum()), int(np.count_nonzero(trials))
        value = float(hits.sum()) / max(entities, 1)
        clustered = float(np.square(hits - value * trials).sum()) * units / max(units - 1, 1)
        independent = entities * value * (1 - value)
        effect = (clustered + _PRIOR_ERRORS * usual_design_effect) / (independent + _PRIOR_ERRORS)
        return cls(value, entities, units, max(effect, 1.0))

    @cached_property
    def estimate(self) -> Estimate:
        """With Wilson's interval."""
        value, spread = self.value, self._spread
        reach = sqrt(spread * value * (1 - value) + spread**2 / 4)
        low, high = ((value + spread / 2 + side * reach) / (1 + spread) for side in (-1, 1))
        return Estimate(value, max(low, 0.0), min(high, 1.0))

    def growth_needed(self, value: float, minimum: float) -> float:
        """How many times as much gold would lift an interval around `value` to `minimum`."""
        if value <= minimum:
            return inf
        return self._spread * minimum * (1 - minimum) / (value - minimum) ** 2

    @cached_property
    def _spread(self) -> float:
        """Wilson's z²/n. It is doubled, since new text adds as much noise as the gold data has."""
        from scipy.special import stdtrit

        quantile = float(stdtrit(max(self.units - 1, 1), CONFIDENCE))  # of Student's t
        return 2 * quantile**2 * self.design_effect / max(self.entities, 1)


@dataclass(frozen=True)
class _TriedThreshold:
    threshold: float
    share: Share
    #: What to expect of the share. For a precision that is the mean score, which needs no labels.
    predicted: float


def choose_threshold(judged: JudgedEntities, measure: str, minimum: float) -> tuple[float, Promise]:
    """The threshold that holds `minimum` of one measure and gives up the least of the other.

    `measure` is `precision` or `recall`. Raises `CannotPromise` if no threshold holds it.
    """
    candidates = _candidates(judged, measure)
    chosen = _search(candidates, minimum)
    if chosen is None:
        raise CannotPromise(_explain(candidates, measure, minimum, int(judged.gold.sum())))
    precision, recall = (judged.share(each, chosen.threshold) for each in ("precision", "recall"))
    return chosen.threshold, Promise(measure, minimum, precision.estimate, recall.estimate)


def _candidates(judged: JudgedEntities, measure: str) -> list[_TriedThreshold]:
    """In order from the best for `measure` to the best for the other one."""
    quantiles = np.quantile(judged.scores, np.linspace(0, 1, _CANDIDATES + 1), method="lower")
    # The lowest score is replaced by 0, which keeps whatever new text brings.
    thresholds = [0.0, *np.unique(quantiles)[1:].tolist()]
    shares = {threshold: judged.share(measure, threshold) for threshold in thresholds}
    if measure == "recall":
        return [
            _TriedThreshold(threshold, share, share.value) for threshold, share in shares.items()
        ]
    return [
        _TriedThreshold(threshold, share, float(judged.scores[judged.scores >= threshold].mean()))
        for threshold, share in reversed(shares.items())
    ]


def _search(candidates: Sequence[_TriedThreshold], minimum: float) -> _TriedThreshold | None:
    """Starts from the candidate that is likeliest to pass, and goes on until one fails.

    For precision that is not the highest threshold, which leaves too few entities to show anything.
    """
    growths = [each.share.growth_needed(each.predicted, minimum) for each in candidates]
    in_order = candidates[growths.index(min(growths)) :]
    return last(takewhile(lambda each: each.share.estimate.low >= minimum, in_order), None)


def _explain(
    candidates: Sequence[_TriedThreshold], measure: str, minimum: float, entities: int
) -> str:
    needed = min(
        each.share.growth_needed(min(each.predicted, each.share.value), minimum)
        for each in candidates
    )
    best = max((each.share.estimate for each in candidates), key=lambda estimate: estimate.low)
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
