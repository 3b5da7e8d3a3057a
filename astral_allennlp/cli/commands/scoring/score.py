from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import scoring as scoring_options
from astral_allennlp.cli.options.corpus import warn


@scoring_options.with_reader
def score(
    read: scoring_options.Reader,
    gold: scoring_options.Gold,
    prediction: Annotated[
        Path, typer.Argument(metavar="PRED", help="Any tool's output for the same text.")
    ],
    train: scoring_options.Train = None,
    as_json: scoring_options.AsJson = False,
) -> None:
    """Score predictions: precision, recall and F1, per type, with intervals and kinds of error."""
    from astral_allennlp.analysis.scoring import terminal

    (evaluation,), warnings = read(gold, [prediction], train=train).evaluate()
    if as_json:
        terminal.print_json(evaluation.to_json(), warnings)
    else:
        warn(warnings)
        terminal.print_evaluation(evaluation)
