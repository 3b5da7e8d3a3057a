"""The arguments that `score`, `compare` and `report` share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from astral_allennlp.cli.options.corpus import with_read_options
from astral_allennlp.cli.options.groups import flag_group
from astral_allennlp.corpus.options import ReadOptions

if TYPE_CHECKING:
    from astral_allennlp.analysis.scoring.inputs import ScoredFiles

Gold = Annotated[Path, typer.Argument(metavar="GOLD", help="The right answers, in any format.")]
Train = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The training file, for recall on entities unseen in it."),
]
Nested = Annotated[
    bool, typer.Option("--nested", help="Score entities inside others too, not only the outermost.")
]
AllTypes = Annotated[
    bool, typer.Option("--all-types", help="Count types that GOLD lacks as wrong, like conlleval.")
]
Resamples = Annotated[int, typer.Option(min=100, max=1_000_000, help="Bootstrap resamples.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the bootstrap.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with scores from 0 to 1.")]
#: `read_inputs`, with all but the paths filled in from the flags.
Reader = Callable[..., "ScoredFiles"]


@flag_group(
    "prediction_flags",
    dict,
    panel="Reading the predictions",
    pred_encoding="If it is not --encoding.",
    pred_format="Like --format, which is for gold.",
    pred_word_column="Like --word-column.",
    pred_tag_column="Like --tag-column.",
)
@with_read_options
def _reader(
    *,
    resamples: Resamples = 10_000,
    seed: Seed = 0,
    nested: Nested = False,
    all_types: AllTypes = False,
    options: ReadOptions,
    prediction_flags: dict[str, Any],
) -> Reader:
    from astral_allennlp.analysis.scoring.inputs import read_inputs

    given = {flag.removeprefix("pred_"): value for flag, value in prediction_flags.items()}
    given["encoding"] = given["encoding"] or options.encoding
    reading: dict[str, Any] = {"options": options, "prediction_options": replace(options, **given)}
    reading |= {"nested": nested, "all_types": all_types}
    return partial(read_inputs, **reading, resamples=resamples, seed=seed)


with_reader = flag_group("read", _reader)
