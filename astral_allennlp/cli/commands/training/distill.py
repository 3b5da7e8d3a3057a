from typing import Annotated

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.cli.options import model as model_options
from astral_allennlp.cli.options import text as text_options
from astral_allennlp.cli.options import training as training_options
from astral_allennlp.corpus.options import ReadOptions

_DATA_HELP = "Labelled data, to learn from too and to score both models on. Repeatable."


def distill(
    teacher: Annotated[str, typer.Argument(metavar="TEACHER", help=model_options.MODEL_HELP)],
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help=text_options.TEXT_HELP)],
    output: training_options.Output,
    data: Annotated[
        list[str] | None, typer.Option("--data", metavar="DATA", help=_DATA_HELP)
    ] = None,
    max_words: Annotated[
        int, typer.Option(min=1, help="Use a sample of the text, if it is longer than this.")
    ] = 500_000,
    assignments: training_options.Assignments = None,
    reviewed: corpus_options.Reviewed = False,
    recover: training_options.Recover = False,
    force: training_options.Force = False,
    text_column: text_options.TextColumn = None,
    format: text_options.Format = None,
    encoding: text_options.Encoding = None,
    device: model_options.Device = "cpu",
    precision: model_options.Precision = "auto",
) -> None:
    """Train a small, fast model to tag as TEACHER does, and leave it as RUN/model.tar.gz."""
    from astral_allennlp.sources.texts import TextOptions
    from astral_allennlp.training.student import distillation

    with training_options.recoverable():
        comparison = distillation.distill(
            teacher,
            texts,
            output.expanduser(),
            data or (),
            max_words=max_words,
            reading=TextOptions(text_column, encoding, format),
            settings=training_options.settings_from(ReadOptions(), assignments, reviewed),
            device=device,
            precision=precision,
            recover=recover,
            force=force,
        )
    typer.echo(comparison)
