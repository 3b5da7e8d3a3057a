"""Rebuilds the shipped model `en` from the upstream corpora: `python -m recipes.en`."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

import astral_allennlp
from astral_allennlp.archive.config import CONFIG_NAME, sections
from astral_allennlp.archive.manifest import SplitScores, read_manifest
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Span
from astral_allennlp.training.launch import train_archive
from recipes.en.card import CARD
from recipes.en.corpora import CORPORA
from recipes.en.datasets import Converted, convert, write_datasets
from recipes.en.scoring import Gold, score

_CONFIG = Path(__file__).parent / "en.jsonnet"
_SHIPPED = Path(__file__).parents[2] / "astral_allennlp/models/en.tar.gz"


def use_default_precision(run: Path) -> None:
    """Training encodes in int8 to save time. Not every machine that tags can."""
    config = json.loads((run / CONFIG_NAME).read_bytes())
    for section in sections(config):
        if "precision" in section:
            section["precision"] = "auto"
    (run / CONFIG_NAME).write_text(json.dumps(config), encoding="utf-8")


def held_out_scores(model: Path, converted: Converted) -> dict[str, SplitScores]:
    """By domain, on raw text. Only PER, ORG and LOC count, as every corpus marks those."""
    tagger, scores = astral_allennlp.load(model), {}
    for corpus in CORPORA:
        golds = [Gold.of(passage) for passage in converted[corpus.name]["test"]]
        results = tagger.pipe(gold.text for gold in golds)
        found = [[Span(e.start, e.end, e.label) for e in result.entities] for result in results]
        scores[corpus.domain] = score(golds, found, {"PER", "ORG", "LOC"})
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes.en", description=__doc__)
    parser.add_argument(
        "--corpora",
        type=Path,
        default=Path("runs/en/corpora"),
        help="the folder of upstream files; any that it lacks are downloaded into it",
    )
    parser.add_argument("--work", type=Path, default=Path("runs/en"), help="for data and the run")
    parser.add_argument("--output", type=Path, default=_SHIPPED)
    arguments = parser.parse_args()
    run = arguments.work / "run"

    print("Converting the corpora", file=sys.stderr)
    converted = {corpus.name: convert(corpus, arguments.corpora) for corpus in CORPORA}
    datasets = write_datasets(converted, arguments.work / "data")
    trained = train_archive(map(str, datasets), run, _CONFIG, start=None, settings={}, force=True)
    use_default_precision(run)
    write_archive(run, trained)
    print("Scoring the held-out documents", file=sys.stderr)
    scores = held_out_scores(trained, converted)
    manifest = replace(read_manifest(trained), card=CARD, scores=scores)
    write_archive(run, arguments.output, manifest=manifest)
    print(f"Wrote {arguments.output}; `astral info` shows its scores", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except AstralError as error:
        sys.exit(f"error: {error}")
