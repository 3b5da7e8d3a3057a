"""Sweeps the adversary's settings on dev, and plots dev against train F1 as the paper's Figure 7.

    ASTRAL_DATA=data/wnut17 \\
        python benchmarks/adversary.py sweep runs/wnut training_configs/wnut.jsonnet
    ASTRAL_DATA=data/conll2003 python benchmarks/adversary.py plot runs/conll curves.png \\
        training_configs/ablations/{basic,gc}.jsonnet training_configs/conll.jsonnet

Both share their runs with `experiment.py`, given the same folder.
"""

import json
from pathlib import Path
from typing import Annotated

import numpy
import typer
from experiment import DEV_F1, folder, print_table, run, score
from matplotlib.figure import Figure

#: `token` is normalised for each word and the others for a sentence, so theirs must be larger.
EPSILONS = {"printed": (0.3, 3, 30), "abs": (0.3, 3, 30), "token": (0.003, 0.03, 0.3)}
TARGETS = {"E′": "embedded_epsilon", "H′": "encoded_epsilon"}
SCHEDULES = {
    "As it is": "",
    "No adversary": "{adversary: null}",
    "A warm-up of 300 batches": "{adversary+: {warm_up: 300}}",
    "Twice the epochs": "{epochs: 2 * super.epochs}",
    "Twice the epochs, no adversary": "{epochs: 2 * super.epochs, adversary: null}",
}
Out = Annotated[Path, typer.Argument(help="The folder for the runs.")]
Seeds = Annotated[int, typer.Option(min=1, help="Use seeds 1 to this.")]

app = typer.Typer(add_completion=False)


def at_one_target(kind: str, target: str, epsilon: float) -> str:
    adversary = {"type": kind, **dict.fromkeys(TARGETS.values(), 0), TARGETS[target]: epsilon}
    return json.dumps({"adversary": adversary})


@app.command()
def sweep(out: Out, config: str, seeds: Seeds = 1) -> None:
    """Print dev F1 for each perturbation, target and epsilon, and for other schedules."""

    def dev_f1(settings: str) -> str:
        each = range(1, seeds + 1)
        return score([run(config + settings, seed, out, dev_only=True) for seed in each], DEV_F1)

    rows = [
        [kind, target, *(f"{e}: {dev_f1(at_one_target(kind, target, e))}" for e in epsilons)]
        for kind, epsilons in EPSILONS.items()
        for target in TARGETS
    ]
    print_table(["type", "target", *["ε: dev F1"] * 3], rows)
    print_table(["schedule", "dev F1"], [[name, dev_f1(each)] for name, each in SCHEDULES.items()])


def curve(home: Path) -> list[list[float]]:
    """Train and dev F1 at each epoch. Train is scored as it learns, with dropout on."""
    epochs = [json.loads(path.read_text()) for path in home.glob("metrics_epoch_*.json")]
    return [
        [100 * epoch[f"{split}_f1-measure-overall"] for split in ("training", "validation")]
        for epoch in sorted(epochs, key=lambda epoch: epoch["epoch"])
    ]


@app.command()
def plot(out: Out, image: Path, configs: list[str], seeds: Seeds = 3) -> None:
    """Plot each config's dev F1 against its train F1, as means over seeds."""
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for config in configs:
        for seed in range(1, seeds + 1):
            run(config, seed, out, dev_only=True)
        curves = [curve(folder(config, seed, out)) for seed in range(1, seeds + 1)]
        path, brace, settings = config.partition("{")
        label = Path(path).name + brace + settings
        # The first epoch's train F1 is mostly that of an untrained model.
        axes.plot(*numpy.mean(curves, 0)[1:].T, marker="o", label=label)
    axes.set(xlabel="Train F1, from the second epoch on", ylabel="Dev F1")
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    figure.savefig(image, dpi=110)


if __name__ == "__main__":
    app()
