"""Rebuilds the shipped model `en` from the upstream corpora: `python -m recipes.en`."""

import json
from pathlib import Path

from astral_allennlp.archive.config import CONFIG_NAME, sections
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.training.launch import train_archive
from recipes.building import Build, run_recipe
from recipes.en.card import CARD
from recipes.en.corpora import held_out_text, prepare_corpora
from recipes.en.datasets import write_datasets
from recipes.scoring import COMMON_TYPES

_CONFIG = Path(__file__).parent / "en.jsonnet"


def use_default_precision(run: Path) -> None:
    """Training encodes in int8 to save time. Not every machine that tags can."""
    config = json.loads((run / CONFIG_NAME).read_bytes())
    for section in sections(config):
        if "precision" in section:
            section["precision"] = "auto"
    (run / CONFIG_NAME).write_text(json.dumps(config), encoding="utf-8")


def build_en(build: Build) -> None:
    corpora = prepare_corpora(build.corpora)
    datasets = map(str, write_datasets(corpora, build.data))
    trained = train_archive(datasets, build.run, _CONFIG, start=None, settings={}, force=True)
    use_default_precision(build.run)
    write_archive(build.run, trained)
    build.ship(CARD, held_out_text(corpora), COMMON_TYPES)


if __name__ == "__main__":
    run_recipe("en", build_en)
