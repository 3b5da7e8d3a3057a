"""Scores and comparisons as text."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.comparison import Comparison
from astral_allennlp.analysis.scoring.counts import Interval
from astral_allennlp.analysis.scoring.evaluation import Evaluation, Score

_JSON_FORMAT_VERSION = 1


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def percent_range(interval: Interval, sign: str = "") -> str:
    low, high = interval
    return f"{100 * low:{sign}.2f} to {100 * high:{sign}.2f}"


def describe_bootstrap(bootstrap: Bootstrap) -> str:
    unit = bootstrap.unit if bootstrap.units > 1 else bootstrap.unit.removesuffix("s")
    caveat = "" if bootstrap.has_enough_units else ", which is too few to say much"
    source = f"{bootstrap.resamples:,} resamples of {bootstrap.units:,} {unit}"
    return f"95% intervals from {source}{caveat}."


def print_json(fields: Mapping[str, Any], warnings: Sequence[str]) -> None:
    result = {**fields, "warnings": warnings, "format_version": _JSON_FORMAT_VERSION}
    print(json.dumps(result, indent=2))


def print_evaluation(evaluation: Evaluation) -> None:
    headers = "Precision", "Recall", "F1", "95% interval", "Gold", "Found", "Correct"
    table = Table(
        "Type",
        *(Column(header, justify="right") for header in headers),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for label, score in evaluation.types.items():
        table.add_row(*_row(label if label.isprintable() else repr(label), score))
    if evaluation.types:
        table.add_section()
    for name, score in {**evaluation.groups, **evaluation.nesting}.items():
        table.add_row(*_row(name.capitalize(), score))
    table.add_row(*_row("Overall", evaluation.overall), style="bold")
    table.add_row(*_row("Per word", evaluation.per_word))
    # Rich would cut labels and figures short to fit a narrow terminal or a pipe.
    Console(width=sys.maxsize).print(table)

    print()
    counts = evaluation.mistake_counts.items()
    print("Errors:", ", ".join(f"{count:,} {kind.caption.lower()}" for kind, count in counts))
    for name, score in evaluation.novelty.items():
        recall = f"{percent(score.recall)} ({percent_range(score.intervals.recall)})"
        print(
            f"Recall on entities {name} in training:",
            f"{recall}, {score.correct:,} of {score.gold:,}" if score.gold else "there are none",
        )
    if calibration := evaluation.calibration:
        print(
            f"Expected calibration error: {percent(calibration.expected_calibration_error)} "
            f"(mean score {percent(calibration.mean_score)}, "
            f"precision {percent(calibration.precision)})"
        )
    print(describe_bootstrap(evaluation.bootstrap))


def _row(name: str, score: Score) -> list[Text]:
    shares = map(percent, (score.precision, score.recall, score.f1))
    counts = (f"{count:,}" for count in (score.gold, score.predicted, score.correct))
    return [Text(cell) for cell in (name, *shares, percent_range(score.intervals.f1), *counts)]


def print_comparison(comparison: Comparison, a: str, b: str) -> None:
    print(f"A      {percent(comparison.f1_a):>6}  {a}")
    print(f"B      {percent(comparison.f1_b):>6}  {b}")
    print(
        f"A - B  {100 * comparison.difference:+6.2f}  "
        f"95% interval {percent_range(comparison.interval, '+')}, p = {comparison.p_value:.2g}"
    )
    print(f"\n{comparison.verdict('A', 'B')}")
    print(describe_bootstrap(comparison.bootstrap))
