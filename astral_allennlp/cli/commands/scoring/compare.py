from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import scoring as scoring_options
from astral_allennlp.cli.options.corpus import warn


@scoring_options.with_reader
def compare(
    read: scoring_options.Reader,
    gold: scoring_options.Gold,
    a: Annotated[Path, typer.Argument(metavar="A", help="One model's predictions.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="The other's. The difference is A - B.")],
    as_json: scoring_options.AsJson = False,
) -> None:
    """Say whether the F1 of two predictions differs by more than noise (a paired bootstrap)."""
    from astral_allennlp.analysis.scoring import terminal
    from astral_allennlp.analysis.scoring.comparison import compare_predictions

    inputs = read(gold, [a, b])
    first, second = inputs.predictions
    comparison = compare_predictions(inputs.gold, first, second, inputs.bootstrap)
    if as_json:
        terminal.print_json(comparison.to_json(), inputs.warnings)
    else:
        warn(inputs.warnings)
        terminal.print_comparison(comparison, str(a), str(b))
