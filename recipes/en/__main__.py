"""Rebuilds the shipped model `en` from the upstream corpora: `python -m recipes.en`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from astral_allennlp.archive.config import CONFIG_NAME, sections
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.training.launch import train_archive
from recipes.en.building import held_out_scores, parse_arguments, run_recipe
from recipes.en.card import CARD
from recipes.en.corpora import CORPORA
from recipes.en.datasets import convert, write_datasets

_CONFIG = Path(__file__).parent / "en.jsonnet"


def use_default_precision(run: Path) -> None:
    """Training encodes in int8 to save time. Not every machine that tags can."""
    config = json.loads((run / CONFIG_NAME).read_bytes())
    for section in sections(config):
        if "precision" in section:
            section["precision"] = "auto"
    (run / CONFIG_NAME).write_text(json.dumps(config), encoding="utf-8")


def main() -> None:
    arguments = parse_arguments("en", "recipes.en", __doc__)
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
    run_recipe(main)
