"""The tables of scores that end a run."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich import box
from rich.table import Column, Table
from rich.text import Text

from astral_allennlp.analysis.scoring.counts import INNER, OUTER
from astral_allennlp.corpus.schemes import GROUPS
from astral_allennlp.plugin.taggers.metric import MEASURES, interval_of
from astral_allennlp.training.run_manifest import scored_splits

_HEADINGS = ("precision", "recall", "F1")
_SUMMARY_ROWS = (*GROUPS.values(), OUTER, INNER, "overall", "per-word", "unseen")


def score_tables(metrics: Mapping[str, Any]) -> Iterator[Table]:
    """One for each split that was scored: a row for each type, then the rows that sum them up."""
    for split, prefix in scored_splits(metrics).items():
        name = split.replace("_", "-")
        table = Table(Column(name, overflow="fold"), box=box.SIMPLE_HEAD, pad_edge=False)
        for heading in _HEADINGS:
            table.add_column(heading, justify="right")
        recall = f"{prefix}recall-"
        found = {key.removeprefix(recall) for key in metrics if key.startswith(recall)}
        summaries = [row for row in _SUMMARY_ROWS if row in found]
        for row in [*sorted(found.difference(summaries)), *summaries]:
            cells = (describe_score(metrics, f"{measure}-{row}", prefix) for measure in MEASURES)
            table.add_row(Text(row), *cells, style="bold" if row == "overall" else None)
        yield table


def describe_score(metrics: Mapping[str, Any], key: str, prefix: str) -> str:
    """Such as `81.25 (74.0-86.9)`, with the 95% interval. Empty if there is no score."""
    if prefix + key not in metrics:
        return ""
    score = f"{100 * metrics[prefix + key]:.2f}"
    if interval := interval_of(metrics, key, prefix):
        return f"{score} ({100 * interval[0]:.1f}-{100 * interval[1]:.1f})"
    return score
