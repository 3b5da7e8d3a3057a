"""The report's line charts, as SVG.

A model's name is the user's text, so no chart holds one. The page's template, which escapes what it
is given, writes the legends.
"""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from astral_allennlp.analysis.learning_curve import LearningCurve
from astral_allennlp.analysis.report.density import WINDOW_WORDS
from astral_allennlp.analysis.report.precision_recall import CurvePoint
from astral_allennlp.analysis.report.runs import RunHistory
from astral_allennlp.analysis.scoring.calibration import Calibration
from astral_allennlp.errors import import_extra

_F1 = "f1-measure-overall"
_GREY, _BLUE = "#667085", "#3b5bdb"
#: A chart's width, in inches.
_NARROW = 3.6
_STYLE = {
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.edgecolor": "#d0d5dd",
    "axes.labelcolor": _GREY,
    # These leave room for the larger letters that the page's styles give a shrunken chart.
    "axes.labelpad": 10,
    "figure.constrained_layout.w_pad": 0.1,
    "figure.constrained_layout.h_pad": 0.07,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#eef0f3",
    "xtick.color": _GREY,
    "ytick.color": _GREY,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.7,
}

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Chart:
    title: str
    svg: str
    #: Whether it is drawn for half of the page, and not a third. It then shrinks more on a phone.
    is_wide: bool


@dataclass(frozen=True)
class _Line:
    colour: str
    points: Points
    dashed: bool = False
    #: Marker areas: one for all points, or one for each.
    sizes: float | Sequence[float] = 9
    #: The low and high ends of a shaded band, at each point.
    band: Sequence[tuple[float, float]] = ()


def training_charts(runs: Sequence[tuple[str, RunHistory]]) -> list[Chart]:
    """ASTRAL's Figures 8 and 7, for runs given with their colours."""

    def by_epoch(metric: str, scale: float) -> list[_Line]:
        return [
            _Line(colour, _scaled(run.curve(f"{split}_{metric}"), 1, scale), split == "training")
            for colour, run in runs
            for split in ("training", "validation")
        ]

    generalisation = [
        _Line(colour, _scaled(run.curve(f"validation_{_F1}", x=f"training_{_F1}"), 100, 100))
        for colour, run in runs
    ]
    charts = [
        _draw("Loss", "Epoch", "Loss", by_epoch("loss", 1)),
        _draw("F1", "Epoch", "F1", by_epoch(_F1, 100)),
        _draw("Dev against training F1", "Training F1", "Dev F1", generalisation),
    ]
    return [chart for chart in charts if chart]


def calibration_chart(calibrations: Iterable[tuple[str, Calibration]]) -> Chart | None:
    lines = []
    for colour, own in calibrations:
        points = _scaled(((each.mean_score, each.precision) for each in own.bins), 100, 100)
        sizes = [6 + 130 * (each.entities / own.entities) ** 0.5 for each in own.bins]
        lines.append(_Line(colour, points, sizes=sizes))
    if not lines:
        return None
    ideal = _Line("#98a2b3", [(0, 0), (100, 100)], dashed=True)
    return _draw("Calibration", "Score (%)", "Correct (%)", [ideal, *lines], width=5.4)


def precision_recall_chart(curves: Iterable[tuple[str, Sequence[CurvePoint]]]) -> Chart | None:
    lines = [
        _Line(
            colour,
            [(100 * point.recall, 100 * point.precision) for point in curve],
            sizes=[0] * (len(curve) - 1) + [24],  # a dot for all of the model's entities
        )
        for colour, curve in curves
    ]
    return _draw("Precision and recall", "Recall (%)", "Precision (%)", lines, width=5.4)


def density_chart(curves: Iterable[tuple[str, Sequence[float]]]) -> Chart | None:
    lines = [_Line(colour, _scaled(enumerate(curve), 1, 100), sizes=0) for colour, curve in curves]
    x_label = f"Entity words in {WINDOW_WORDS} words, at least"
    return _draw("Entity density", x_label, "Share of the text (%)", lines, width=5.4)


def learning_chart(title: str, curve: LearningCurve, width: float = _NARROW) -> Chart | None:
    """Each doubling of the data takes the same width. A dashed line leads on to the forecast."""
    points = [(point.sentences, 100 * point.f1) for point in curve.points]
    band = [(100 * point.interval[0], 100 * point.interval[1]) for point in curve.points]
    lines = [_Line(_BLUE, points, band=band)]
    if curve.has_forecast:
        size, f1 = points[-1]
        low, high = (f1 + 100 * end for end in curve.gain_interval)
        ahead = [(size, f1), (2 * size, f1 + 100 * curve.gain)]
        lines.append(_Line(_GREY, ahead, dashed=True, band=[(f1, f1), (max(low, 0), high)]))
    return _draw(title, "Training sentences", "F1", lines, width, doubling=True)


def _scaled(points: Iterable[tuple[float, float]], x_scale: float, y_scale: float) -> Points:
    return [(x * x_scale, y * y_scale) for x, y in points]


def _draw(
    title: str,
    x_label: str,
    y_label: str,
    lines: Sequence[_Line],
    width: float = _NARROW,
    doubling: bool = False,
) -> Chart | None:
    lines = [line for line in lines if line.points]
    if not lines:
        return None
    # The salt makes the SVG's ids the same from run to run, and different from chart to chart.
    style: Any = ["default", {**_STYLE, "svg.hashsalt": title}]
    with import_extra("matplotlib.style", "report").context(style):
        figure = import_extra("matplotlib.figure", "report").Figure(
            (width, 2.9), layout="constrained"
        )
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        for line in lines:
            xs, ys = zip(*line.points, strict=True)
            axes.plot(xs, ys, color=line.colour, linestyle=(0, (3, 2)) if line.dashed else "-")
            if not line.dashed or len(xs) == 1:
                axes.scatter(xs, ys, s=line.sizes, color=line.colour, linewidths=0, zorder=3)
            if line.band:
                lows, highs = zip(*line.band, strict=True)
                axes.fill_between(xs, lows, highs, color=line.colour, alpha=0.13, linewidth=0)
        if doubling:
            ticks = sorted({x for line in lines for x, _ in line.points})
            axes.set_xscale("log")
            axes.minorticks_off()
            axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        else:
            axes.locator_params(axis="x", integer=True, nbins=6, min_n_ticks=1)
        axes.locator_params(axis="y", nbins=6)
        if not any(y for line in lines for _, y in line.points):
            axes.set_ylim(0, 1)  # matplotlib would centre the zeros, above negative scores
        drawing = io.StringIO()
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(drawing, format="svg", metadata=metadata, transparent=True)
    svg = drawing.getvalue()
    return Chart(title, svg[svg.index("<svg") :], width > _NARROW)
