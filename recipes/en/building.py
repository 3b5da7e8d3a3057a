"""What the recipes of `en` and `en-fast` share: their arguments, and their final scores."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import astral_allennlp
from astral_allennlp.archive.location import SHIPPED_FOLDER
from astral_allennlp.archive.manifest import SplitScores
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Span
from recipes.en.corpora import CORPORA
from recipes.en.datasets import Converted
from recipes.en.scoring import Gold, score


def parse_arguments(model: str, module: str, description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
    parser.add_argument(
        "--corpora",
        type=Path,
        default=Path("runs/en/corpora"),
        help="the folder of upstream files; any corpus that it lacks is downloaded into it",
    )
    parser.add_argument(
        "--work", type=Path, default=Path("runs", model), help="for data and the run"
    )
    parser.add_argument("--output", type=Path, default=SHIPPED_FOLDER / f"{model}.tar.gz")
    return parser.parse_args()


def run_recipe(main: Callable[[], None]) -> None:
    try:
        main()
    except AstralError as error:
        sys.exit(f"error: {error}")


def held_out_scores(model: Path, converted: Converted) -> dict[str, SplitScores]:
    """By domain, on raw text. Only PER, ORG and LOC count, as every corpus marks those."""
    tagger, scores = astral_allennlp.load(model), {}
    for corpus in CORPORA:
        golds = [Gold.of(passage) for passage in converted[corpus.name]["test"]]
        results = tagger.pipe(gold.text for gold in golds)
        found = [[Span(e.start, e.end, e.label) for e in result.entities] for result in results]
        scores[corpus.domain] = score(golds, found, {"PER", "ORG", "LOC"})
    return scores
