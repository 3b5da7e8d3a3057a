import signal
from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.cli.options import text as text_options
from astral_allennlp.cli.options import training as training_options
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.messages import log


@corpus_options.with_read_options
def train(
    data: training_options.Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="RUN", help="The folder for the run.")
    ],
    config: training_options.Config = "conll",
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
    recover: Annotated[
        bool, typer.Option("--recover", help="Go on with the stopped run in RUN.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier run in RUN.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Train a tagger on labelled text, and leave it as RUN/model.tar.gz."""
    from astral_allennlp.training.launch import train_archive

    settings = training_options.settings_from(options, assignments)
    if text_column and not unlabelled:
        raise typer.BadParameter("--text-column is for the text of --unlabelled.")
    if text_column:
        settings["text_column"] = text_column
    # SIGTERM then stops a run as Ctrl-C does, with an archive of its best epoch so far.
    handler = signal.signal(signal.SIGTERM, _interrupt)
    try:
        train_archive(
            data, output, config, start, settings, None, recover, force, unlabelled or None
        )
    except KeyboardInterrupt as stop:
        log.info("Stopped. To go on, give the same command with --recover.")
        raise typer.Exit(128 + (stop.args[0] if stop.args else signal.SIGINT)) from None
    finally:
        signal.signal(signal.SIGTERM, handler)


def _interrupt(number: int, _frame: object) -> None:
    raise KeyboardInterrupt(number)
