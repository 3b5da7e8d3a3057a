"""Fills in the page of `astral curve`."""

from collections.abc import Sequence

from astral_allennlp.analysis.learning_curve import LearningCurve, Trials
from astral_allennlp.analysis.report.charts import learning_chart
from astral_allennlp.analysis.report.templating import render


def render_curve_page(
    name: str, trials: Trials, overall: LearningCurve, by_type: Sequence[LearningCurve]
) -> str:
    return render(
        "curve.html",
        name=name,
        trials=trials,
        overall=overall,
        overall_chart=learning_chart("All types", overall, width=5.4),
        by_type=[(curve, learning_chart(curve.label or "", curve)) for curve in by_type],
    )
