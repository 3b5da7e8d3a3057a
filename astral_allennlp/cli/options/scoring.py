"""The arguments that `score`, `compare` and `report` share."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.corpus.options import ReadOptions

Gold = Annotated[Path, typer.Argument(metavar="GOLD", help="The right answers, in any format.")]
Train = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The training file, for recall on entities unseen in it."),
]
Nested = Annotated[
    bool, typer.Option("--nested", help="Score entities inside others too, not only the outermost.")
]
Resamples = Annotated[int, typer.Option(min=100, max=1_000_000, help="Bootstrap resamples.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the bootstrap.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with scores from 0 to 1.")]

RESAMPLES = 10_000


@dataclass(frozen=True)
class Reading:
    gold: ReadOptions
    predictions: ReadOptions


def _for_predictions(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Reading the predictions")


@corpus_options.with_read_options
def _reading(
    *,
    options: ReadOptions,
    pred_encoding: Annotated[str | None, _for_predictions("If it is not --encoding.")] = None,
    pred_format: Annotated[
        str | None, _for_predictions("Like --format, which is for gold.")
    ] = None,
    pred_word_column: Annotated[str | None, _for_predictions("Like --word-column.")] = None,
    pred_tag_column: Annotated[str | None, _for_predictions("Like --tag-column.")] = None,
) -> Reading:
    predictions = replace(
        options,
        encoding=pred_encoding or options.encoding,
        format=pred_format,
        word_column=pred_word_column,
        tag_column=pred_tag_column,
    )
    return Reading(options, predictions)


with_reading_options = corpus_options.flags("reading", _reading)
