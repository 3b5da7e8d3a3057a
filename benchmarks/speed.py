"""Races our training and our chain against their peers, and prints the ratios with their spread.

    python benchmarks/speed.py data/conll2003 runs/speed

The first time, this installs Flair. Leave the machine idle while it runs. For the speed of tagging,
see `tagging.py`.
"""

import statistics
from pathlib import Path
from typing import Annotated

import chain
import torch
import typer
from peers import Contender, Part, Usage, parts, race, row, spread

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.corpus.writing import write_corpus

CONFIGS = Path(__file__).resolve().parent.parent / "training_configs"
ENCODER = "FacebookAI/roberta-base"
HEADER = "Work", "Peer", "Ours", "Peer's", "Ratio", "Range", "Goal", "Peak MB: ours, peer's"


def report(costs: dict[str, list[Usage]], texts: list[Part], *pairs: tuple[str, str, str]) -> None:
    words = [sum(len(document.words) for document in part) for part in texts[1:]]
    for work, peer, goal in pairs:
        times = [[cost.seconds for cost in costs[name]] for name in (work, peer)]
        rates = (
            f"{statistics.median(map(float.__rtruediv__, t, words)):,.0f} words/s" for t in times
        )
        peaks = "; ".join(f"{costs[name][-1].peak_megabytes:,.0f}" for name in (work, peer))
        row(work, peer, *rates, *spread(*times), goal, peaks)


def train(texts: list[Part], out: Path) -> None:
    data = out / "part.conll"
    write_corpus(texts[0], data)
    basic, full, ours, stock = "Training, Basic", "Training, full", "Training, GC", "`crf_tagger`"
    configs = {basic: "ablations/basic", full: "conll", ours: "ablations/gc"}
    configs[stock] = "ablations/stock_crf_tagger"
    contenders = {
        name: Contender("astral", "training", {"data": data, "config": CONFIGS / f"{path}.jsonnet"})
        for name, path in configs.items()
    }
    job = {"data": data, "encoder": ENCODER}
    contenders["Flair"] = Contender("flair", "training", job, ("shuffled", "sorted"))
    pairs = (basic, "Flair", "4×"), (full, "Flair", "1.5×"), (ours, stock, "3×")
    costs = race({name: (contender, texts) for name, contender in contenders.items()}, out)
    report(costs, texts, *pairs)


def decode(rounds: int) -> None:
    torch.set_num_threads(1)
    goals = "50×", "20×", "25×", "10×"
    for (name, times), goal in zip(chain.race(rounds), goals, strict=True):
        shown = (f"{1000 * statistics.median(side):.2f} ms" for side in times)
        row(name, "AllenNLP's CRF", *shown, *spread(*times), goal, "")


def encode(texts: list[Part], out: Path) -> None:
    contender = Contender("astral", "encoding", {"encoder": ENCODER})
    costs = race({"encoder": (contender, texts)}, out)["encoder"]
    ours, limit = (statistics.median(cost.note[i] for cost in costs) / 1e9 for i in (0, 1))
    print(f"\nThe encoder does {ours:.0f} GFLOP/s: {ours / limit:.0%} of {limit:.0f}, the limit.")


def main(
    data: Annotated[Path, typer.Argument(help="CoNLL-03's folder.")],
    out: Annotated[Path, typer.Argument(help="For the peers' environments and logs.")],
    rounds: Annotated[int, typer.Option(min=1, max=9)] = 5,
    only: Annotated[str, typer.Option(help="Some of the parts.")] = "train,chain,encoder",
) -> None:
    """Race our training and our chain against their peers on one thread."""
    out.mkdir(parents=True, exist_ok=True)
    documents = read_corpus(find_splits(data).train).documents
    row(*HEADER)
    row(*["---"] * len(HEADER))
    if "train" in only:
        train(parts(documents, 10_000, 1) * (1 + rounds), out)
    if "chain" in only:
        decode(rounds)
    if "encoder" in only:
        encode(parts(documents, 2_000, 1 + rounds), out)


if __name__ == "__main__":
    typer.run(main)
