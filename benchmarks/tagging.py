"""Races taggers on raw text on one thread, and draws their F1 against their speed.

    python benchmarks/tagging.py articles.jsonl runs/speed --spacy en_core_web_sm=FOLDER
    python benchmarks/tagging.py articles.jsonl runs/speed --ours en --rounds 3

A model is `NAME` or `NAME=PATH`. Ratios are to the first of spaCy's, then to each pipeline.
The F1 of each is read from tables that `recipes.en.benchmark` printed, and one that has none
is left out of the picture. The first time, this installs spaCy in an environment with no torch.
Leave the machine idle.
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean, median

from peers import Contender, Part, Usage, parts, race, row, spread

from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.loading import needs_torch
from astral_allennlp.sources.texts import TextOptions
from astral_allennlp.tagging.unlabelled.reading import read_texts
from astral_allennlp.text.tokeniser import Tokeniser

#: A model with a transformer gets this share of the others' words.
_SLOW_SHARE = 1 / 20
_STARTS = 3
_LEGEND = {
    "astral": ("This package", "#c2410c"),
    "spacy": ("spaCy", "#0369a1"),
    "transformers": ("transformers pipeline", "#57534e"),
}


@dataclass(frozen=True)
class PlottedModel:
    name: str
    library: str
    words_a_second: float
    f1: float


def read_entries(arguments: argparse.Namespace) -> dict[str, tuple[Contender, bool]]:
    """For each name, its contender and whether that has a transformer. spaCy's come first."""
    entries = {}
    for name, model in arguments.spacy:
        entries[name] = Contender("spacy", "tagging", {"model": model}, (1, 4, 16, 256)), False
    # On some CPUs, spaCy's own matrix library falls back on slow code. This is spaCy at its best.
    for name, model in arguments.spacy[:1]:
        job = {"model": model, "openblas": True}
        entries[f"{name}, OpenBLAS"] = replace(entries[name][0], job=job), False
    for name, model in arguments.ours:
        manifest = read_manifest(find_model(model))
        has_encoder = bool(manifest.encoders)
        entries[name] = Contender("astral", "tagging", {"model": model}), has_encoder
        if has_encoder and needs_torch(manifest, "cpu"):
            job = {"model": model, "options": {"precision": "int8"}}
            entries[f"{name}, int8"] = Contender("astral", "tagging", job), True
    for name, model in arguments.transformers:
        entries[name] = Contender("transformers", "tagging", {"model": model}, (1, 4, 16)), True
    return entries


def find_f1(name: str, tables: Sequence[Path]) -> float | None:
    """From the first row for CoNLL-03 whose first cell has this name among its words."""
    for table in tables:
        rows = re.findall(r"^\|(.*?)\| CoNLL-03 \| ([\d.]+) \|", table.read_text("utf-8"), re.M)
        for model, f1 in rows:
            if name in re.split(r"[\s`*]+", model):
                return float(f1)
    return None


def seconds_a_word(costs: Sequence[Usage], texts: Sequence[Part]) -> list[float]:
    words = (sum(len(document.words) for document in part) for part in texts[1:])
    return [cost.seconds / count for cost, count in zip(costs, words, strict=True)]


def print_profile(model: str, texts: list[Part], out: Path) -> None:
    """Where a model's time goes, and how near its arithmetic comes to the machine's limit."""
    costs = race({model: (Contender("astral", "profiling", {"model": model}), texts)}, out)[model]
    stages, rates, limits = zip(*(cost.note for cost in costs), strict=True)
    words = sum(len(document.words) for part in texts[1:] for document in part)
    seconds = {stage: sum(each[stage] for each in stages) for stage in stages[0]}
    print()
    row(f"Stage of {model}", "µs a word", "Share")
    for stage, spent in seconds.items():
        row(stage, f"{1e6 * spent / words:.1f}", f"{spent / sum(seconds.values()):.0%}")
    rate, limit = median(rates) / 1e9, median(limits) / 1e9
    print(f"\nIt does {rate:.0f} GOP/s, {rate / limit:.0%} of one large product's {limit:.0f}.")


def draw(points: Sequence[PlottedModel], saw_conll: Sequence[str], picture: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    figure = Figure(figsize=(7.2, 4.2), layout="constrained")
    axes = figure.subplots()
    middle = geometric_mean(point.words_a_second for point in points)
    for point in points:
        place, colour = (point.words_a_second, point.f1), _LEGEND[point.library][1]
        face = "white" if point.name in saw_conll else colour
        axes.plot(*place, "o", markersize=9, color=colour, markerfacecolor=face, markeredgewidth=2)
        offset, side = ((-9, 0), "right") if point.words_a_second > middle else ((9, 0), "left")
        style = {"textcoords": "offset points", "ha": side, "va": "center", "color": colour}
        axes.annotate(point.name, place, offset, **style)
    keys = [Line2D([], [], ls="", marker="o", c=c, label=label) for label, c in _LEGEND.values()]
    keys.append(Line2D([], [], ls="", marker="o", c="black", mfc="w", label="Trained on CoNLL-03"))
    axes.legend(handles=keys, loc="lower left", frameon=False)
    axes.set(
        xscale="log",
        xlabel="Words a second, from raw text, on one CPU thread",
        ylabel="F1 on CoNLL-03's test set (PER, ORG, LOC)",
    )
    axes.margins(0.1)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, dpi=130)


def parse_arguments() -> argparse.Namespace:
    def model(given: str) -> tuple[str, str]:
        name, _, path = given.partition("=")
        return name, path or name

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="anything that `astral tag` reads")
    parser.add_argument("out", type=Path, help="for spaCy's environment, logs and the picture")
    parser.add_argument("--spacy", nargs="*", type=model, default=[])
    parser.add_argument("--ours", nargs="+", type=model, default=[model("en-fast"), model("en")])
    pipelines = [model("dslim/bert-base-NER")]
    parser.add_argument("--transformers", nargs="*", type=model, default=pipelines)
    parser.add_argument("--scores", nargs="*", type=Path, default=[])
    parser.add_argument("--saw-conll", nargs="*", default=["dslim/bert-base-NER"], metavar="NAME")
    parser.add_argument("--words", type=int, default=30_000, help="in each round")
    parser.add_argument("--rounds", type=int, default=5)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    out, entries, tokeniser = arguments.out, read_entries(arguments), Tokeniser()
    out.mkdir(parents=True, exist_ok=True)

    def cut(words: float) -> list[Part]:
        documents = (each.read(tokeniser) for each in read_texts([arguments.text], TextOptions()))
        return parts(documents, round(words), 1 + arguments.rounds)

    texts = {False: cut(arguments.words), True: cut(arguments.words * _SLOW_SHARE)}
    costs = race({name: (each, texts[is_slow]) for name, (each, is_slow) in entries.items()}, out)
    times = {name: seconds_a_word(costs[name], texts[slow]) for name, (_, slow) in entries.items()}
    first = [tokeniser("Ana Silva (the firm's co-founder) left Lima.")]
    starts = [
        {name: contender.start(first, out) for name, (contender, _) in entries.items()}
        for _ in range(min(_STARTS, arguments.rounds))
    ]

    points, reference = [], next(iter(times.values()))
    row("Model", "F1", "Words/s", "Ratio", "Range", "First answer, s", "MB by then", "Peak MB")
    for name, (contender, _) in entries.items():
        f1, rate = find_f1(name, arguments.scores), 1 / median(times[name])
        start = median(each[name].seconds for each in starts)
        memory = (f"{cost.peak_megabytes:,.0f}" for cost in (starts[-1][name], costs[name][-1]))
        row(
            name, f1 or "", f"{rate:,.0f}", *spread(times[name], reference), f"{start:.2f}", *memory
        )
        points += [PlottedModel(name, contender.library, rate, f1)] if f1 else []
    if points:
        draw(points, arguments.saw_conll, out / "f1-against-speed.png")
    for peer, _ in arguments.transformers:
        print()
        row(f"Against {peer}", "Rate", "Range", "First answer, sooner by", "Range")
        for name, _ in arguments.ours:
            waits = ([each[who].seconds for each in starts] for who in (name, peer))
            row(name, *spread(times[name], times[peer]), *spread(*waits))
    for name, model in arguments.ours:
        if not needs_torch(read_manifest(find_model(model)), "cpu"):
            print_profile(model, texts[entries[name][1]], out)


if __name__ == "__main__":
    main()
