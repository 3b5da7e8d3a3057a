"""Rebuilds He and Sun's Tables 2 and 3 and their Figure 1, beside the figures that they report.

    ASTRAL_DATA=data/weibo OMP_NUM_THREADS=1 python benchmarks/weibo.py runs/weibo

Run it again and it goes on from the last finished run.
"""

import os
import statistics
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import experiment
import torch
import typer
from allennlp.models import Model
from experiment import DEV_F1, TEST_F1, Result, epoch_seconds, print_table, score
from scipy.stats import ttest_ind
from torch import Tensor

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.he_sun.margin import margin_loss
from astral_allennlp.errors import import_extra
from astral_allennlp.plugin.taggers.margin import MarginTagger
from astral_allennlp.text.document import Sentence

CONFIGS = Path(__file__).resolve().parent.parent / "training_configs"
OURS = "F-Score Driven II"
BETAS = {0: "F-Score Driven I", 0.05: "β = 0.05", 0.2: OURS, 1: "β = 1"}
ROWS = {
    OURS: "weibo.jsonnet",
    "Driven II over BERT": "weibo_bert.jsonnet",
    "B-LSTM + MMNN": "ablations/weibo_hamming.jsonnet",
    "B-LSTM + CRF": "ablations/weibo_crf.jsonnet",
    "F-Score Driven I": "ablations/weibo_f_score.jsonnet",
    "B-LSTM": "ablations/weibo_softmax.jsonnet",
    "Character+Segmentation": "ablations/weibo_segmentation.jsonnet",
    **{name: f"weibo.jsonnet{{beta: {b}}}" for b, name in BETAS.items() if name.startswith("β")},
    "Driven II, the paper's settings": "ablations/weibo_paper.jsonnet",
}
AUDIT = "weibo.jsonnet{epochs: 4, loss+: {type: 'astral_audited_margin_tagger'}}"

COLUMNS = {
    f"{group} {short}": f"test_{measure}-{group}"
    for group in ("named", "nominal")
    for short, measure in (("P", "precision"), ("R", "recall"), ("F1", "f1-measure"))
} | {"overall F1": TEST_F1, "unseen R": "test_recall-unseen"}
#: In the order of `COLUMNS`.
PAPER = {
    "Character+Segmentation": "48.52 39.23 43.39 58.75 47.96 52.91 - -",
    "B-LSTM": "65.87 39.71 49.55 68.12 47.96 56.29 52.81 13.97",
    "B-LSTM + MMNN": "65.29 37.80 47.88 73.53 51.02 60.24 53.86 17.90",
    "F-Score Driven I": "66.67 39.23 49.40 69.50 50.00 58.16 53.64 17.03",
    OURS: "66.93 40.67 50.60 66.46 53.57 59.32 54.82 20.96",
}

Runs = Mapping[str, Sequence[Result]]


@Model.register("astral_audited_margin_tagger")
class _AuditedTagger(MarginTagger):
    """Counts the training sentences in which k = 64 finds a worse violator than `k` did."""

    batches, counts = 0, torch.zeros(4, dtype=torch.float64)

    def loss(self, chain: Chain, tags: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        losses = super().loss(chain, tags, sentences)
        self.batches += self.training
        if self.training and self.batches % 4 == 0:
            with torch.no_grad():
                wider = margin_loss(chain, tags, self.cost, self.roles, k=64)
                sums = len(wider), (wider > losses + 1e-3).sum(), losses.sum(), wider.sum()
                self.counts = self.counts + torch.tensor(sums)
        return losses

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        names = "audited", "missed", "narrow_hinge", "wide_hinge"
        return super().get_metrics(reset) | dict(zip(names, self.counts.tolist(), strict=True))


def print_scores(runs: Runs) -> None:
    rows: list[list[Any]] = []
    for name, results in runs.items():
        rows.append([name, len(results), score(results, DEV_F1), score(results, TEST_F1)])
        rows[-1] += [*_against_ours(results, runs.get(OURS, ())), f"{epoch_seconds(results):.1f}"]
    header = ["model", "seeds", "dev F1", "test F1", "less Driven II", "p", "CPU s an epoch"]
    print_table(header, rows)


def _against_ours(results: Sequence[Result], ours: Sequence[Result]) -> tuple[str, str]:
    """The difference in mean test F1, and Welch's test of it over the seeds."""
    a, b = ([100 * result.metrics[TEST_F1] for result in side] for side in (results, ours))
    if results is ours or min(len(a), len(b)) < 2:
        return "", ""
    p_value = ttest_ind(a, b, equal_var=False).pvalue
    return f"{statistics.mean(a) - statistics.mean(b):+.2f}", f"{p_value:.3f}"


def print_beside_paper(runs: Runs) -> None:
    rows = []
    for name in filter(runs.__contains__, PAPER):
        means = (score(runs[name], metric).partition(" ")[0] for metric in COLUMNS.values())
        rows += [[name, "ours", *means], ["", "paper", *PAPER[name].split()]]
    print_table(["model", "", *COLUMNS], rows)


def print_audit(metrics: Mapping[str, float]) -> None:
    audited, missed = metrics["training_audited"], metrics["training_missed"]
    share = metrics["training_narrow_hinge"] / metrics["training_wide_hinge"]
    print(
        f"k = 8 missed a worse violator that k = 64 found in {missed:,.0f} of {audited:,.0f} "
        f"training sentences ({missed / audited:.1%}), and found {share:.1%} of its loss."
    )


def draw(runs: Runs, path: Path) -> None:
    figure = import_extra("matplotlib.figure", "report").Figure((12, 3.4), layout="constrained")
    curves, times, sweep = figure.subplots(1, 3)
    for name in filter(runs.__contains__, [*list(PAPER)[1:], "B-LSTM + CRF"]):
        by_epoch = zip(*(result.epoch_f1 for result in runs[name]), strict=True)
        means = [100 * statistics.mean(scores) for scores in by_epoch]
        curves.plot(range(1, len(means) + 1), means, label=name)
        times.barh(name, epoch_seconds(runs[name]))
    curves.set(xlabel="epoch", ylabel="mean dev F1")
    curves.legend()
    times.set(xlabel="CPU seconds an epoch")
    for beta, name in BETAS.items():
        scores = [100 * result.metrics[TEST_F1] for result in runs.get(name, ())]
        sweep.plot([str(beta)] * len(scores), scores, "o", color="C3", alpha=0.6)
    sweep.set(xlabel="β", ylabel="test F1 of each seed")
    figure.savefig(path, dpi=80)


def main(
    out: Annotated[Path, typer.Argument(help="The folder for the runs and for figure.png.")],
    seeds: Annotated[int, typer.Option(min=1, help="Use seeds 1 to this.")] = 5,
    train: Annotated[bool, typer.Option(help="Or else report only the finished runs.")] = True,
) -> None:
    """Rebuild He and Sun's tables and figure."""
    if not os.environ.get("ASTRAL_DATA"):
        sys.exit("error: set ASTRAL_DATA to the Weibo corpus; `astral download weibo DIR` gets it")
    result_of = experiment.run if train else experiment.finished
    runs = {}
    for name, config in ROWS.items():
        results = (result_of(f"{CONFIGS}/{config}", seed, out) for seed in range(1, seeds + 1))
        if done := list(filter(None, results)):
            runs[name] = done
    audit = result_of(f"{CONFIGS}/{AUDIT}", 1, out)
    print_scores(runs)
    print_beside_paper(runs)
    if audit:
        print_audit(audit.metrics)
    draw(runs, out / "figure.png")


if __name__ == "__main__":
    typer.run(main)
