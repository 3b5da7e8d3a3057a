from pathlib import Path
from typing import Annotated, Any

import typer

from astral_allennlp.archive.location import DEFAULT_MODEL
from astral_allennlp.cli.options import model as model_options
from astral_allennlp.cli.options import text as text_options
from astral_allennlp.cli.outputs import Force
from astral_allennlp.cli.stopping import stoppable
from astral_allennlp.messages import log

_TO_HELP = (
    "jsonl, json, csv, tsv, xlsx, parquet, text, or a corpus format. The default goes by OUT."
)


@model_options.with_tagger_options
def tag(
    texts: text_options.Texts = None,
    text: text_options.Text = None,
    model: model_options.Model = DEFAULT_MODEL,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")
    ] = None,
    to: Annotated[str | None, typer.Option(metavar="FORMAT", help=_TO_HELP)] = None,
    text_column: text_options.TextColumns = None,
    workers: text_options.Workers = 1,
    resume: text_options.Resume = False,
    force: Force = False,
    format: text_options.Format = None,
    encoding: text_options.Encoding = None,
    *,
    options: dict[str, Any],
) -> None:
    """Find the entities in text files, folders and tables, or redact them."""
    from astral_allennlp.deploy.bulk.job import tag_files

    with stoppable():
        count = tag_files(
            text_options.or_standard_input(texts, text),
            output,
            model=model,
            text=text,
            to=to,
            text_column=text_column,
            encoding=encoding,
            format=format,
            workers=workers,
            resume=resume,
            force=force,
            **options,
        )
    if output:
        log.info(f"Wrote {count:,} record{'s' * (count != 1)} to {output}")
