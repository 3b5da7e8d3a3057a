from pathlib import Path

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.cli.options import training as training_options
from astral_allennlp.cli.outputs import HTML, Force, Page, check_output, write_page
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import import_extra


@corpus_options.with_read_options
def curve(
    data: training_options.Data,
    output: Page = Path("curve.html"),
    config: training_options.Config = None,
    start: training_options.Start = None,
    assignments: training_options.Assignments = None,
    force: Force = False,
    reviewed: corpus_options.Reviewed = False,
    *,
    options: ReadOptions,
) -> None:
    """Say whether more labelling is worth it, by training on growing shares of the data."""
    from astral_allennlp.analysis.learning_curve import learning_curves
    from astral_allennlp.analysis.report.page import render_curve_page
    from astral_allennlp.corpus.datasets import parse_datasets
    from astral_allennlp.tagging.highlighting import printable
    from astral_allennlp.training.small_data.curve import run_trials

    inputs = [each.path for given in data for each in parse_datasets(given)]
    check_output(output, HTML, inputs, force)
    for library in ("jinja2", "matplotlib"):  # before the minutes of training
        import_extra(library, "report")
    trials = run_trials(
        data, config, start, training_options.settings_from(options, assignments, reviewed)
    )
    overall, *by_type = learning_curves(trials)
    typer.echo("\nSentences  F1     95% interval")
    for point in overall.points:
        low, high = point.interval
        typer.echo(
            f"{point.sentences:9,}  {100 * point.f1:5.1f}  {100 * low:.1f} to {100 * high:.1f}"
        )
    typer.echo(f"\n{overall.advice}")
    for each in by_type:
        typer.echo(printable(f"  {each.label}: {each.advice}"))
    name = ", ".join(Path(given).name for given in data)
    write_page(output, render_curve_page(name, trials, overall, by_type))
