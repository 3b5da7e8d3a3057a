from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import scoring as scoring_options
from astral_allennlp.cli.options.corpus import warn
from astral_allennlp.cli.page_output import check_page_output, write_page
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import progress


@scoring_options.with_reading_options
def report(
    reading: scoring_options.Reading,
    gold: scoring_options.Gold,
    predictions: Annotated[
        list[Path],
        typer.Argument(metavar="PRED", help="Predictions. Every pair of them is compared."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    runs: Annotated[
        list[Path] | None,
        typer.Option("--run", metavar="DIR", help="A run folder, for training curves. Repeatable."),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="What to call a model: one for each PRED."),
    ] = None,
    train: scoring_options.Train = None,
    resamples: scoring_options.Resamples = scoring_options.RESAMPLES,
    seed: scoring_options.Seed = 0,
    nested: scoring_options.Nested = False,
) -> None:
    """Write one offline HTML page of scores, errors in their text, calibration and curves."""

    from astral_allennlp.analysis.report.names import short_names
    from astral_allennlp.analysis.report.page import render_page
    from astral_allennlp.analysis.report.runs import read_run
    from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
    from astral_allennlp.analysis.scoring.evaluation import evaluate
    from astral_allennlp.analysis.scoring.inputs import read_inputs

    if names and len(names) != len(predictions):
        raise AstralError(
            f"give one --name for each prediction file: got {len(names)} for {len(predictions)}."
        )
    check_page_output(output, filter(None, [gold, *predictions, train]))
    curves = [read_run(folder) for folder in runs or []]
    inputs = read_inputs(gold, predictions, reading.gold, reading.predictions, train, nested)
    bootstrap = Bootstrap.over(inputs.gold, resamples, seed)
    files = progress("scoring", "files", inputs.predictions)
    evaluations = [
        evaluate(inputs.gold, prediction, bootstrap, inputs.train) for prediction in files
    ]
    warnings = [*inputs.warnings, *(line for each in evaluations for line in each.warnings)]
    warn(warnings)
    names = names or short_names(predictions)
    page = render_page(inputs.gold, evaluations, names, curves, inputs.train, warnings)
    write_page(output, page)
