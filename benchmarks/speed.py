"""Races us against each peer on one thread, and prints the ratios with their spread.

    python benchmarks/speed.py data/conll2003 runs/conll runs/lite runs/speed

The second and third arguments are finished runs of `conll.jsonnet` and `lite.jsonnet`. The first
time, this installs the peers and trains spaCy's model. Leave the machine idle while it runs.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import chain
import torch
import typer
from more_itertools import constrained_batches
from peers import ONE_THREAD, Contender, Cost, python_of

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.text.document import Document

CONFIGS = Path(__file__).resolve().parent.parent / "training_configs"
ENCODER = "FacebookAI/roberta-base"
HEADER = "Work", "Peer", "Ours", "Peer's", "Ratio", "Range", "Goal", "Peak MB: ours, peer's"
Part = Sequence[Document]


def parts(documents: Part, words: int, count: int) -> list[Part]:
    """Each round has text of its own, so that no cache of words or tokens has met it."""
    found = list(
        constrained_batches(documents, words, get_len=lambda d: len(d.words), strict=False)
    )
    if len(found) < count:
        sys.exit(f"error: the corpus is too small for {count} parts of {words:,} words")
    return found[:count]


def race(contenders: dict[str, Contender], texts: list[Part], out: Path) -> dict[str, list[Cost]]:
    """Warms up and tunes on the first text; then they take turns on each of the others."""
    tuning, *rounds = ([[s.words for s in d.sentences] for d in part] for part in texts)
    with ExitStack() as stack:
        ready, costs = {}, {name: [] for name in contenders}
        for name, contender in contenders.items():
            ask, settings = stack.enter_context(contender.running(out)), contender.settings
            ask(tuning[:2], settings[0])
            best = min(settings, key=lambda s: ask(tuning, s).seconds) if settings[1:] else None
            print(f"{name} is ready, with the setting {best}", file=sys.stderr)
            ready[name] = ask, best
        for part in rounds:
            for name, (ask, best) in ready.items():
                costs[name].append(ask(part, best))
    return costs


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def spread(ours: Sequence[float], theirs: Sequence[float]) -> tuple[str, str]:
    ratios = [peer / own for own, peer in zip(ours, theirs, strict=True)]
    digits = 2 if statistics.median(ratios) < 10 else 0
    low, middle, high = (f"{f(ratios):.{digits}f}" for f in (min, statistics.median, max))
    return f"{middle}×", f"{low}–{high}"


def report(costs: dict[str, list[Cost]], texts: list[Part], *pairs: tuple[str, str, str]) -> None:
    words = [sum(len(document.words) for document in part) for part in texts[1:]]
    for work, peer, goal in pairs:
        times = [[cost.seconds for cost in costs[name]] for name in (work, peer)]
        rates = (
            f"{statistics.median(map(float.__rtruediv__, t, words)):,.0f} words/s" for t in times
        )
        peaks = "; ".join(f"{costs[name][-1].peak_megabytes:,.0f}" for name in (work, peer))
        row(work, peer, *rates, *spread(*times), goal, peaks)


def tag_with_encoders(model: Path, texts: list[Part], out: Path) -> list[Cost]:
    default, int8, peer = "Tagging, default", "Tagging, int8", "transformers pipeline"
    narrow, job = f"{peer} in bfloat16", {"model": "dslim/bert-base-NER"}
    contenders = {
        default: Contender("astral", "tagging", {"model": model}),
        int8: Contender("astral", "tagging", {"model": model, "options": {"precision": "int8"}}),
        peer: Contender("transformers", "tagging", job | {"dtype": "float32"}, (4, 16, 64)),
        narrow: Contender("transformers", "tagging", job | {"dtype": "bfloat16"}, (4, 16, 64)),
        "encoder": Contender("astral", "encoding", {"encoder": ENCODER}),
    }
    costs = race(contenders, texts, out)
    pairs = (default, peer, "2.5×"), (int8, peer, "5×"), (default, narrow, ""), (int8, narrow, "")
    report(costs, texts, *pairs)
    return costs["encoder"]


def tag_with_lite(lite: Path, theirs: Path, texts: list[Part], out: Path) -> None:
    contenders = {
        "Tagging, `lite`": Contender("astral", "tagging", {"model": lite}),
        "spaCy": Contender("spacy", "tagging", {"model": theirs}, (1, 4, 16, 256)),
    }
    report(race(contenders, texts, out), texts, (*contenders, "1.5×"))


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
    report(race(contenders, texts, out), texts, *pairs)


def decode(rounds: int) -> None:
    torch.set_num_threads(1)
    goals = "50×", "20×", "25×", "10×"
    for (name, times), goal in zip(chain.race(rounds), goals, strict=True):
        shown = (f"{1000 * statistics.median(side):.2f} ms" for side in times)
        row(name, "AllenNLP's CRF", *shown, *spread(*times), goal, "")


def start(lite: Path, theirs: Path, rounds: int, out: Path) -> None:
    def seconds(library: str, module: str, model: Path) -> float:
        program = f"import {module}; {module}.load({str(model)!r})('Ana left Lima.')"
        begun = time.perf_counter()
        subprocess.run(
            [python_of(library, out), "-c", program], check=True, env=os.environ | ONE_THREAD
        )
        return time.perf_counter() - begun

    sides = ("astral", "astral_allennlp", lite), ("spacy", "spacy", theirs)
    times = list(zip(*([seconds(*side) for side in sides] for _ in range(rounds)), strict=True))
    shown = (f"{statistics.median(side):.2f} s" for side in times)
    row("Start to first answer, `lite`", "spaCy", *shown, *spread(*times), "0.5×", "")


def train_spacy(documents: Part, out: Path) -> Path:
    """Briefly: its speed does not depend on how well it has learned."""
    home = out / "spacy"
    if not (home / "model-last").exists():
        spacy, config = [python_of("spacy", out), "-m", "spacy"], home / "config.cfg"
        write_corpus(documents[:200], home / "train.spacy")
        write_corpus(documents[200:220], home / "dev.spacy")
        options: list[Any] = [
            "--paths.train",
            home / "train.spacy",
            "--paths.dev",
            home / "dev.spacy",
        ]
        for arguments in (
            ["init", "config", config, "-F", "-l", "en", "-p", "ner", "-o", "efficiency"],
            ["train", config, "-o", home, *options, "--training.max_steps", "400"],
        ):
            subprocess.run([*spacy, *arguments], check=True, stdout=sys.stderr)
    return home / "model-last"


def main(
    data: Annotated[Path, typer.Argument(help="CoNLL-03's folder.")],
    model: Annotated[Path, typer.Argument(help="A run of conll.jsonnet.")],
    lite: Annotated[Path, typer.Argument(help="A run of lite.jsonnet.")],
    out: Annotated[Path, typer.Argument(help="For the peers' environments and logs.")],
    rounds: Annotated[int, typer.Option(min=1, max=9)] = 5,
    only: Annotated[
        str, typer.Option(help="Some of the parts.")
    ] = "encoder,lite,train,chain,start",
) -> None:
    """Race us against each peer on one thread."""
    out.mkdir(parents=True, exist_ok=True)
    documents = read_corpus(find_splits(data).train).documents
    theirs, encodings = train_spacy(documents, out), []
    row(*HEADER)
    row(*["---"] * len(HEADER))
    if "encoder" in only:
        encodings = tag_with_encoders(model, parts(documents, 2_000, 1 + rounds), out)
    if "lite" in only:
        tag_with_lite(lite, theirs, parts(documents, 20_000, 1 + rounds), out)
    if "train" in only:
        train(parts(documents, 10_000, 1) * (1 + rounds), out)
    if "chain" in only:
        decode(rounds)
    if "start" in only:
        start(lite, theirs, rounds, out)
    if encodings:
        ours, limit = (statistics.median(c.note[i] for c in encodings) / 1e9 for i in (0, 1))
        print(
            f"\nThe encoder does {ours:.0f} GFLOP/s: {ours / limit:.0%} of {limit:.0f}, the limit."
        )


if __name__ == "__main__":
    typer.run(main)
