"""F1 against the amount of labelled data, and a forecast of what twice as much would add."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from astral_allennlp.analysis.scoring.bootstrap import f1_of, percentile_interval, resample
from astral_allennlp.analysis.scoring.counts import Counts, Interval
from astral_allennlp.analysis.scoring.intervals import Proportion, f1_interval, resampling_units

_RESAMPLES = 2_000
#: The forecast follows the last points only, since a curve is steepest at its start.
_FITTED_POINTS = 3
#: A gain in F1 under this is not worth doubling the labels for.
_WORTHWHILE_GAIN = 0.01
#: With fewer held-out entities than this, a type's curve is noise.
_MIN_ENTITIES = 10
#: A curve that is flat under this F1 has not levelled off: it has yet to begin rising.
_MIN_F1 = 0.1


@dataclass(frozen=True)
class Trial:
    """How one model did on held-out text."""

    #: How many sentences the model was trained on.
    sentences: int
    #: For each held-out sentence, the number of its document and its counts by type.
    counts: Sequence[tuple[int, Mapping[str, Counts]]]


@dataclass(frozen=True)
class Trials:
    #: A repeat has a trial for each size, all scored on the same held-out text.
    repeats: Sequence[Sequence[Trial]]
    #: Whether every repeat has the same held-out text: true of a dev set, and false of folds.
    share_their_text: bool


@dataclass(frozen=True)
class Point:
    sentences: int
    f1: float
    interval: Interval


@dataclass(frozen=True)
class LearningCurve:
    #: A type, or None for all of them together.
    label: str | None
    points: Sequence[Point]
    #: How many held-out entities the scores rest on.
    entities: int
    #: What doubling the labels should add to F1, and the 95% interval of that.
    gain: float
    gain_interval: Interval

    @property
    def has_forecast(self) -> bool:
        return self.entities >= _MIN_ENTITIES and self.points[-1].f1 >= _MIN_F1

    @property
    def advice(self) -> str:
        """Whether more labelling is worth it, in a sentence or two."""
        if self.entities < _MIN_ENTITIES:
            return f"Label more: the held-out entities ({self.entities}) are too few for a curve."
        if not self.has_forecast:
            return "No model has learned this yet. Label more, and check that the labels agree."
        low, high = self.gain_interval
        if low > 0 and self.gain >= _WORTHWHILE_GAIN:
            verdict = "More labelling is worth it"
        elif high < 2 * _WORTHWHILE_GAIN:
            verdict = "The curve has levelled off"
        else:
            verdict = "More labelling may help, but the curve is too noisy to be sure"
        return (
            f"{verdict}: twice as many sentences should add about {100 * self.gain:.1f} "
            f"points of F1 (95% interval {100 * low:.1f} to {100 * high:.1f})."
        )


def learning_curves(trials: Trials) -> list[LearningCurve]:
    """The curve of all types together, then one curve for each type.

    The intervals resample both the repeats and the held-out documents, so they take in the luck of
    the training sentences as well as that of the text scored.
    """
    sizes = np.mean([[trial.sentences for trial in repeat] for repeat in trials.repeats], axis=0)
    labels, tables = _count_tables(trials)
    # Shapes: (repeats, resamples, sizes, 1 + types, 3), and (units, sizes, 1 + types, 3)
    if trials.share_their_text:
        by_repeat = resample(np.stack(tables, axis=1), _RESAMPLES, seed=1).swapaxes(0, 1)
        units = np.mean(tables, axis=0)
    else:
        by_repeat = np.stack([resample(each, _RESAMPLES, n) for n, each in enumerate(tables, 1)])
        units = np.concatenate(tables)
    times_drawn = resample(np.eye(len(tables)), _RESAMPLES)
    resampled = np.einsum("dr,rd...->d...", times_drawn, by_repeat)
    return [
        _curve(label, sizes, units[:, :, column], resampled[:, :, column])
        for column, label in enumerate([None, *labels])
    ]


def forecast_gain(sizes: np.ndarray, f1: np.ndarray) -> np.ndarray:
    """What doubling the last size would add to F1, whose last axis has a score for each size.

    Errors tend to fall by the same share with each doubling, so that share is carried forward.
    A fall in F1 is taken for noise, so the gain is never below zero.

    >>> round(float(forecast_gain(np.array([100, 200, 400]), np.array([0.6, 0.8, 0.9]))), 3)
    0.05
    """
    errors = np.maximum(1 - f1[..., -_FITTED_POINTS:], 1e-3)
    doublings = np.log2(sizes[-_FITTED_POINTS:])
    doublings = doublings - doublings.mean()
    slope = np.log(errors) @ doublings / (doublings @ doublings)
    return errors[..., -1] * (1 - np.exp(np.minimum(slope, 0)))


def _count_tables(trials: Trials) -> tuple[list[str], list[np.ndarray]]:
    """The types, and each repeat's counts. Shape: (documents or sentences, sizes, 1 + types, 3)"""
    units = [[resampling_units(trial.counts) for trial in repeat] for repeat in trials.repeats]
    labels = sorted(
        {label for repeat in units for size in repeat for unit in size for label in unit}
    )
    tables = []
    for repeat in units:
        table = np.zeros((len(repeat[0]), len(repeat), 1 + len(labels), 3))
        for size, own in enumerate(repeat):
            for number, unit in enumerate(own):
                for label, counts in unit.items():
                    table[number, size, [0, 1 + labels.index(label)]] += astuple(counts)
        tables.append(table)
    return labels, tables


def _curve(
    label: str | None, sizes: np.ndarray, units: np.ndarray, resampled: np.ndarray
) -> LearningCurve:
    """`units` and `resampled` are counts. Shape: (units or resamples, sizes, 3)"""
    # A resample with no entity of a rare type says nothing about its score.
    has_gold = resampled[:, 0, 0] > 0
    f1, draws = f1_of(units.sum(0)), f1_of(resampled[has_gold] if has_gold.any() else resampled)
    gold_or_found, variances = units @ [1, 1, -1], np.var(draws / (2 - draws), axis=0)
    points = []
    for size, score, trials, variance in zip(sizes, f1, gold_or_found.T, variances, strict=True):
        jaccard = Proportion.of(score / (2 - score), trials, variance)
        points.append(Point(round(size), float(score), f1_interval(jaccard.interval())))
    gain, gains = float(forecast_gain(sizes, f1)), forecast_gain(sizes, draws)
    entities = round(units[:, 0, 0].sum())
    return LearningCurve(label, points, entities, gain, percentile_interval(gains))
