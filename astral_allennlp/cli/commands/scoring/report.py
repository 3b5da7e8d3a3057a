from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import scoring as scoring_options
from astral_allennlp.cli.options.corpus import warn
from astral_allennlp.cli.outputs import HTML, Force, Page, check_output, write_page
from astral_allennlp.errors import AstralError


@scoring_options.with_reader
def report(
    read: scoring_options.Reader,
    gold: scoring_options.Gold,
    predictions: Annotated[
        list[Path],
        typer.Argument(metavar="PRED", help="Predictions. Every pair of them is compared."),
    ],
    output: Page = Path("report.html"),
    runs: Annotated[
        list[Path] | None,
        typer.Option("--run", metavar="DIR", help="A run folder, for training curves. Repeatable."),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="What to call a model: one for each PRED."),
    ] = None,
    train: scoring_options.Train = None,
    force: Force = False,
) -> None:
    """Write one offline HTML page of scores, errors in their text, calibration and curves."""
    from astral_allennlp.analysis.report.names import short_names
    from astral_allennlp.analysis.report.page import render_page
    from astral_allennlp.analysis.report.runs import read_run

    if names and len(names) != len(predictions):
        raise AstralError(
            f"give one --name for each prediction file: got {len(names)} for {len(predictions)}."
        )
    check_output(output, HTML, filter(None, [gold, *predictions, train]), force)
    curves = [read_run(folder) for folder in runs or []]
    inputs = read(gold, predictions, train=train)
    evaluations, warnings = inputs.evaluate()
    warn(warnings)
    names = names or short_names(predictions)
    page = render_page(inputs.gold, evaluations, names, curves, inputs.train, warnings)
    write_page(output, page)
