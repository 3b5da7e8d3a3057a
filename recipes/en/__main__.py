"""Rebuilds the shipped model `en` from the upstream corpora: `python -m recipes.en`."""

from pathlib import Path

from astral_allennlp.training.launch import train_archive
from recipes.building import Build, run_recipe
from recipes.en.card import CARD
from recipes.en.corpora import held_out_text, prepare_corpora
from recipes.en.datasets import write_datasets
from recipes.scoring import COMMON_TYPES

_CONFIG = Path(__file__).parent / "en.jsonnet"


def build_en(build: Build) -> None:
    corpora = prepare_corpora(build.corpora)
    datasets = map(str, write_datasets(corpora, build.data))
    train_archive(datasets, build.run, _CONFIG, start=None, settings={}, force=True)
    build.ship(CARD, held_out_text(corpora), COMMON_TYPES, english_only=True)


if __name__ == "__main__":
    run_recipe("en", build_en)
