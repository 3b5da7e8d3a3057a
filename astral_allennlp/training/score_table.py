"""The tables of scores that end a run, in plain text that reads the same in a log."""

from collections.abc import Mapping, Sequence

from allennlp.models import Model
from rich.cells import cell_len

from astral_allennlp.analysis.scoring.counts import INNER, OUTER
from astral_allennlp.corpus.schemes import GROUPS
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.metric import MEASURES, Measurement, SpanScores

_SUMMARY_ROWS = (*GROUPS.values(), OUTER, INNER, "overall", "per-word", "unseen")


def scores_of(model: Model, metrics: Mapping[str, float], prefix: str = "") -> SpanScores | None:
    """The scores of the model's latest pass over some data, which gave these metrics.

    A stock tagger keeps none of its own, so its overall ones are looked up among the metrics.
    """
    if isinstance(model, ChainTagger):
        return model.f1.latest
    keys = [f"{prefix}{measure}-overall" for measure in MEASURES]
    if not metrics.keys() >= set(keys):
        return None
    return SpanScores(*({"overall": Measurement(metrics[key])} for key in keys))


def score_table(split: str, scores: SpanScores) -> str:
    """A row for each type, then the rows that sum them up."""
    summaries = [row for row in _SUMMARY_ROWS if row in scores.recall]
    columns = scores.precision, scores.recall, scores.f1
    rows = [
        (row, *(str(column.get(row, "")) for column in columns))
        for row in [*sorted(scores.recall.keys() - summaries), *summaries]
    ]
    return aligned([(split.replace("_", "-"), "precision", "recall", "F1"), *rows])


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Lines whose first column is set to the left, and whose others are set to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *cells in rows:
        padding = " " * (widths[0] - cell_len(name))  # a Chinese character takes two cells
        lines.append("  ".join([name + padding, *map(str.rjust, cells, widths[1:])]).rstrip())
    return "\n".join(lines)
