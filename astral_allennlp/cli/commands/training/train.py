from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.cli.options import text as text_options
from astral_allennlp.cli.options import training as training_options
from astral_allennlp.corpus.options import ReadOptions


@corpus_options.with_read_options
def train(
    data: training_options.Data,
    output: training_options.Output,
    config: training_options.Config = None,
    start: training_options.Start = None,
    unlabelled: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="TEXT",
            help=f"Unlabelled text to learn from too. Repeatable. {text_options.TEXT_HELP}",
        ),
    ] = None,
    text_column: text_options.TextColumn = None,
    assignments: training_options.Assignments = None,
    reviewed: corpus_options.Reviewed = False,
    recover: training_options.Recover = False,
    force: training_options.Force = False,
    *,
    options: ReadOptions,
) -> None:
    """Train a tagger on labelled text, and leave it as RUN/model.tar.gz."""
    from astral_allennlp.training.launch import train_archive

    settings = training_options.settings_from(options, assignments, reviewed)
    if text_column and not unlabelled:
        raise typer.BadParameter("--text-column is for the text of --unlabelled.")
    if text_column:
        settings["text_column"] = text_column
    with training_options.recoverable():
        train_archive(
            data, output, config, start, settings, None, recover, force, unlabelled or None
        )
