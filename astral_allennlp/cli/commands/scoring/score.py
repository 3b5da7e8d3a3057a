from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import scoring as scoring_options
from astral_allennlp.cli.options.corpus import warn


@scoring_options.with_reading_options
def score(
    reading: scoring_options.Reading,
    gold: scoring_options.Gold,
    prediction: Annotated[
        Path, typer.Argument(metavar="PRED", help="Any tool's output for the same text.")
    ],
    train: scoring_options.Train = None,
    as_json: scoring_options.AsJson = False,
    resamples: scoring_options.Resamples = scoring_options.RESAMPLES,
    seed: scoring_options.Seed = 0,
    nested: scoring_options.Nested = False,
) -> None:
    """Score predictions: precision, recall and F1, per type, with intervals and kinds of error."""
    from astral_allennlp.analysis.scoring import terminal
    from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
    from astral_allennlp.analysis.scoring.evaluation import evaluate
    from astral_allennlp.analysis.scoring.inputs import read_inputs

    inputs = read_inputs(gold, [prediction], reading.gold, reading.predictions, train, nested)
    bootstrap = Bootstrap.over(inputs.gold, resamples, seed)
    evaluation = evaluate(inputs.gold, inputs.predictions[0], bootstrap, inputs.train)
    warnings = [*inputs.warnings, *evaluation.warnings]
    if as_json:
        terminal.print_json(evaluation.to_json(), warnings)
    else:
        warn(warnings)
        terminal.print_evaluation(evaluation)
