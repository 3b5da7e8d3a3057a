"""The table of dev and test scores that ends a run."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from astral_allennlp.corpus.schemes import GROUPS
from astral_allennlp.plugin.metric import F1_INTERVAL_KEYS
from astral_allennlp.training.run_manifest import METRIC_PREFIXES

_MEASURES = {"precision": "P", "recall": "R", "f1-measure": "F1"}
_SUMMARY_ROWS = (*GROUPS.values(), "overall", "per-word", "unseen")


def score_table(metrics: Mapping[str, Any]) -> Table | None:
    """A row for each type, then the rows that sum them up. None if no split was scored."""
    prefixes = {s: p for s, p in METRIC_PREFIXES.items() if f"{p}recall-overall" in metrics}
    if not prefixes:
        return None
    recalls = tuple(f"{prefix}recall-" for prefix in prefixes.values())
    found = {key.partition("recall-")[2] for key in metrics if key.startswith(recalls)}
    table = Table(
        title=f"Scores at epoch {metrics['best_epoch'] + 1}",
        caption=_intervals(metrics, prefixes),
        box=box.SIMPLE_HEAD,
    )
    table.add_column("")
    for split in prefixes:
        for measure in _MEASURES.values():
            table.add_column(f"{split} {measure}", justify="right")
    summaries = [row for row in _SUMMARY_ROWS if row in found]
    for rows in (sorted(found.difference(summaries)), summaries):
        for row in rows:
            keys = (f"{prefix}{name}-{row}" for prefix in prefixes.values() for name in _MEASURES)
            cells = (f"{100 * metrics[key]:.2f}" if key in metrics else "" for key in keys)
            table.add_row(Text(row), *cells, style="bold" if row == "overall" else None)
        table.add_section()
    return table


def _intervals(metrics: Mapping[str, Any], prefixes: Mapping[str, str]) -> str:
    low, high = F1_INTERVAL_KEYS
    return "\n".join(
        f"{split} F1, 95% interval: {100 * metrics[prefix + low]:.1f} "
        f"to {100 * metrics[prefix + high]:.1f}"
        for split, prefix in prefixes.items()
        if prefix + low in metrics
    )
