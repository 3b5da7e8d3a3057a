from pathlib import Path
from typing import Annotated, Any

import typer

from astral_allennlp.archive.location import DEFAULT_MODEL
from astral_allennlp.cli.options import model as model_options
from astral_allennlp.cli.options import text as text_options
from astral_allennlp.cli.outputs import Force
from astral_allennlp.cli.stopping import stoppable

_OUTPUT_HELP = "The file to write: a page (.html), a table (.xlsx, .csv, .tsv) or .jsonl."
_ALIASES_HELP = "A CSV with the columns variant and name, which joins names or parts them."


@model_options.with_tagger_options
def index(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help=_OUTPUT_HELP)],
    texts: text_options.Texts = None,
    aliases: Annotated[Path | None, typer.Option(metavar="FILE", help=_ALIASES_HELP)] = None,
    text: text_options.Text = None,
    model: model_options.Model = DEFAULT_MODEL,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="The default goes by OUT's suffix.")
    ] = None,
    text_column: text_options.TextColumns = None,
    workers: text_options.Workers = 1,
    resume: text_options.Resume = False,
    force: Force = False,
    format: text_options.Format = None,
    encoding: text_options.Encoding = None,
    *,
    options: dict[str, Any],
) -> None:
    """List who and what is named in a pile of documents, and where."""
    from astral_allennlp.deploy.bulk.indexing import index_files

    with stoppable():
        index_files(
            text_options.or_standard_input(texts, text),
            output,
            aliases=aliases,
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
