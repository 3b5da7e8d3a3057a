"""A paired bootstrap: is one prediction's lead over another more than noise?"""

from dataclasses import dataclass
from typing import Any

from astral_allennlp.analysis.scoring.alignment import AlignedPrediction
from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.counts import (
    CONFIDENCE,
    Counts,
    Interval,
    bootstrap_f1_differences,
    percentile_interval,
)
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
        return self.bootstrap.has_enough_units and self.p_value < round(1 - CONFIDENCE, 9)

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
        return {
            "difference": self.difference,
            "interval": self.interval,
            "p_value": self.p_value,
            "significant": self.significant,
            "f1_a": self.f1_a,
            "f1_b": self.f1_b,
            "bootstrap": self.bootstrap.to_json(),
        }


def compare_predictions(
    gold: Transcript, a: AlignedPrediction, b: AlignedPrediction, bootstrap: Bootstrap
) -> Comparison:
    units_a, units_b = (bootstrap.count(gold.entities, each.entities) for each in (a, b))
    f1_a, f1_b = (Counts.of(gold.entities, each.entities).f1 for each in (a, b))
    differences = bootstrap_f1_differences(units_a, units_b, bootstrap.resamples, bootstrap.seed)
    # The p-value is the smallest level at which the percentile interval leaves out 0. Adding one to
    # both counts keeps it from being smaller than this number of resamples can show.
    tail = int(min((differences <= 0).sum(), (differences >= 0).sum()))
    p_value = min(1.0, 2 * (tail + 1) / (bootstrap.resamples + 1))
    return Comparison(bootstrap, f1_a, f1_b, percentile_interval(differences), p_value)
