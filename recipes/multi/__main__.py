"""Rebuilds the shipped model `multi` from the upstream corpora: `python -m recipes.multi`."""

from pathlib import Path

from astral_allennlp.training.launch import train_archive
from recipes.building import Build, run_recipe
from recipes.multi.card import CARD
from recipes.multi.datasets import held_out_text, prepare_corpora, write_datasets
from recipes.scoring import COMMON_TYPES

_CONFIG = Path(__file__).parent / "multi.jsonnet"


def build_multi(build: Build) -> None:
    corpora = prepare_corpora(build.corpora)
    datasets = map(str, write_datasets(corpora, build.data))
    train_archive(datasets, build.run, _CONFIG, start=None, settings={}, force=True)
    build.ship(CARD, held_out_text(corpora), COMMON_TYPES, english_only=False)


if __name__ == "__main__":
    run_recipe("multi", build_multi)
