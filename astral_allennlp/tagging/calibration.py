"""Makes scores mean what they say: of the entities that score 0.9, nine in ten are right.

A network is surer of its answers than it should be, and most of all if it saw little data. Platt
scaling corrects that with a logistic curve, which is fitted on text that the network has not seen.
"""

from collections.abc import Iterable, Sequence
from math import asinh, log, tanh

import numpy as np

from astral_allennlp.analysis.scoring.counts import judgeable
from astral_allennlp.archive.manifest import Calibrator
from astral_allennlp.text.document import Sentence, Span

#: With fewer entities than this to judge, nothing is fitted.
MIN_ENTITIES = 10

# Nearer to 0 or 1 than this, probabilities differ only by rounding errors.
_EPSILON = 1e-12
# The curve always rises, so that it keeps the order of a type's entities.
_MIN_SLOPE = 0.05
# Log-odds up to about this are taken as they are. Larger ones grow only as their logarithm, because
# a network that is very sure is still wrong now and then. Stored calibrators depend on this value.
_LINEAR_LOG_ODDS = 3.0
# The centre and the width of each weight's prior, which decide the curve where data is scarce.
# They were chosen on the dev sets of four corpora, for models of 100 sentences.
_SLOPE_PRIOR, _INTERCEPT_PRIOR, _OFFSET_PRIOR = (0.9, 0.1), (-0.2, 0.3), (0.0, 0.25)


def fit_calibrator(gold: Iterable[Sentence], found: Iterable[Iterable[Span]]) -> Calibrator | None:
    """The calibrator for a network that `found` these scored spans in each of the gold sentences.

    The network must not have been trained on them. Spans that partial labels cannot judge are
    left out, and the result is None if too few remain.
    """
    pairs = zip(gold, found, strict=True)
    judged = [(span, span in s.all_spans) for s, own in pairs for span in judgeable(own, s)]
    return _fit(*zip(*judged, strict=True)) if len(judged) >= MIN_ENTITIES else None


def calibrated_score(calibrator: Calibrator, span: Span) -> float:
    """The chance that a span is right, to the four digits that results show."""
    offset = calibrator.type_offsets.get(span.label, 0.0)
    log_odds = calibrator.slope * _confidence(span) + calibrator.intercept + offset
    return round((1 + tanh(log_odds / 2)) / 2, 4)  # the logistic function, which cannot overflow


def _confidence(span: Span) -> float:
    """The network's log-odds, compressed so that large ones grow only as their logarithm."""
    probability = min(max(span.score or 0.0, _EPSILON), 1 - _EPSILON)
    return _LINEAR_LOG_ODDS * asinh(log(probability / (1 - probability)) / _LINEAR_LOG_ODDS)


def _fit(spans: Sequence[Span], correct: Sequence[bool]) -> Calibrator:
    """Logistic regression, with the weights that are most probable under the priors."""
    from scipy.optimize import minimize
    from scipy.special import expit

    labels, types = np.unique([span.label for span in spans], return_inverse=True)
    confidences, targets = np.array(list(map(_confidence, spans))), np.array(correct)
    centres, widths = np.array([_SLOPE_PRIOR, _INTERCEPT_PRIOR, *[_OFFSET_PRIOR] * len(labels)]).T

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = weights[0] * confidences + weights[1] + weights[2:][types]
        errors, distances = expit(log_odds) - targets, (weights - centres) / widths
        # A hyperbolic prior is like a normal one near its centre, but data can pull far from it.
        penalties = np.hypot(1, distances)
        loss = np.logaddexp(0, log_odds).sum() - log_odds @ targets + penalties.sum()
        gradient = np.array([errors @ confidences, errors.sum(), *np.bincount(types, errors)])
        return loss, gradient + distances / penalties / widths

    bounds = [(_MIN_SLOPE, None), *[(None, None)] * (1 + len(labels))]
    fitted = minimize(loss_and_gradient, centres, jac=True, method="L-BFGS-B", bounds=bounds)
    slope, intercept, *offsets = fitted.x.round(4).tolist()
    return Calibrator(
        slope, intercept, dict(zip(labels.tolist(), offsets, strict=True)), len(spans)
    )
