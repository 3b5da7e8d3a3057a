"""A paired bootstrap: is one prediction's lead over another more than noise?"""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from astral_allennlp.analysis.scoring.alignment import AlignedPrediction
from astral_allennlp.analysis.scoring.bootstrap import (
    Bootstrap,
    f1_of,
    percentile_interval,
    resample,
)
from astral_allennlp.analysis.scoring.counts import Interval
from astral_allennlp.analysis.scoring.transcript import Transcript


@dataclass(frozen=True)
class Comparison:
    bootstrap: Bootstrap
    f1_a: float
    f1_b: float
    #: The 95% interval of the difference.
    interval: Interval
    #: The two-sided p-value of the difference.
    p_value: float

    @property
    def difference(self) -> float:
        return self.f1_a - self.f1_b

    @property
    def significant(self) -> bool:
        return self.bootstrap.has_enough_units and self.p_value < 0.05

    def verdict(self, a: str, b: str) -> str:
        if self.difference == 0:
            return f"{a} and {b} have the same F1."
        ahead, behind = (a, b) if self.difference > 0 else (b, a)
        lead = f"{ahead} leads {behind} by {100 * abs(self.difference):.2f} points of F1"
        if not self.bootstrap.has_enough_units:
            return f"{lead}, but there are too few {self.bootstrap.unit} to tell that from noise."
        if self.significant:
            return f"{lead}, which is more than noise."
        return f"{lead}, which could be noise."

    def to_json(self) -> dict[str, Any]:
        names = "difference", "interval", "p_value", "significant", "f1_a", "f1_b"
        fields = {name: getattr(self, name) for name in names}
        return {**fields, "bootstrap": self.bootstrap.to_json()}


def compare_predictions(
    gold: Transcript, a: AlignedPrediction, b: AlignedPrediction, bootstrap: Bootstrap
) -> Comparison:
    counts = (bootstrap.count(gold.entities, each.entities) for each in (a, b))
    # Shape: (units, 2, 3). A unit's counts for A and for B are drawn together.
    table = np.array([list(map(astuple, pair)) for pair in zip(*counts, strict=True)])
    f1_a, f1_b = f1_of(table.sum(0)).tolist()
    draws = f1_of(resample(table, bootstrap.resamples, bootstrap.seed))
    differences = draws[:, 0] - draws[:, 1]
    # The p-value is the smallest level at which the percentile interval leaves out 0. Adding one to
    # both counts keeps it from being smaller than this number of resamples can show.
    tail = int(min((differences <= 0).sum(), (differences >= 0).sum()))
    p_value = min(1.0, 2 * (tail + 1) / (bootstrap.resamples + 1))
    return Comparison(bootstrap, f1_a, f1_b, percentile_interval(differences), p_value)
