"""A recipe's command line, and its last step: from a trained run to the shipped archive."""

import argparse
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import astral_allennlp
from astral_allennlp.archive.location import ARCHIVE_NAME, SHIPPED_FOLDER
from astral_allennlp.archive.manifest import Card, read_manifest
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log
from recipes.scoring import Gold, score_tagger

#: The terms of a model that learned from any share-alike source.
SHARE_ALIKE_LICENCE = (
    "CC BY-SA 4.0, since several sources are share-alike. Commercial use is allowed. If you "
    "pass on these weights, or weights trained from them, credit the sources and keep these "
    "terms. "
)


@dataclass(frozen=True)
class Build:
    """Where one build of a model reads and writes."""

    corpora: Path
    work: Path
    output: Path

    @property
    def data(self) -> Path:
        return self.work / "data"

    @property
    def run(self) -> Path:
        return self.work / "run"

    def ship(
        self,
        card: Card,
        held_out: Mapping[str, Sequence[Gold]],
        types: Collection[str],
        *,
        english_only: bool,
    ) -> None:
        """Archives the run with its card, and its scores for the `types` on each kind of text.

        The archive keeps the calibrator that training fitted on the dev set.
        """
        log.info("Scoring the held-out documents")
        # With a language, a model of English does not refuse the odd foreign post.
        tagger = astral_allennlp.load(self.run / ARCHIVE_NAME, language="en")
        scores = {kind: score_tagger(tagger, golds, types) for kind, golds in held_out.items()}
        manifest = replace(
            read_manifest(self.run), card=card, scores=scores, english_only=english_only
        )
        write_archive(self.run, self.output, manifest=manifest)
        log.info(f"Wrote {self.output}; `astral info` shows its scores")


def run_recipe(model: str, recipe: Callable[[Build], None]) -> None:
    """Builds the shipped `model` where the command line says."""
    parser = argparse.ArgumentParser(description=f"Rebuilds the shipped model `{model}`.")
    parser.add_argument(
        "--corpora",
        type=Path,
        default=Path("runs/corpora"),
        help="the folder of upstream files; any corpus that it lacks is downloaded into it",
    )
    parser.add_argument(
        "--work", type=Path, default=Path("runs", model), help="for data and the run"
    )
    parser.add_argument("--output", type=Path, default=SHIPPED_FOLDER / f"{model}.tar.gz")
    try:
        recipe(Build(**vars(parser.parse_args())))
    except AstralError as error:
        sys.exit(f"error: {error}")
