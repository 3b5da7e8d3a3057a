from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.cli.outputs import Force
from astral_allennlp.corpus.format_table import TABLE
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.files import refuse_to_overwrite, refuse_to_replace
from astral_allennlp.text.spacy_import import without_torch

_SUFFIXES = " ".join(suffix for format in TABLE.values() for suffix in format.suffixes)


@corpus_options.with_read_options
@without_torch()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A file or folder, in any format.")],
    target: Annotated[
        Path,
        typer.Argument(metavar="OUT", help=f"Ends in one of {_SUFFIXES}; or use --to."),
    ],
    to: corpus_options.To = None,
    scheme: corpus_options.Scheme = "BIO",
    reviewed: corpus_options.Reviewed = False,
    force: Force = False,
    *,
    options: ReadOptions,
) -> None:
    """Write a corpus in another format, and say what that format cannot hold."""
    from astral_allennlp.corpus.reading import read_corpus
    from astral_allennlp.corpus.summary import CorpusSize, abridge
    from astral_allennlp.corpus.writing import (
        keeping_predictions_apart,
        output_format,
        write_corpus,
    )

    to = output_format(target, to)
    refuse_to_overwrite(target, [source], or_inside=True)
    refuse_to_replace(target, force)
    corpus = read_corpus(source, options)
    corpus_options.warn(abridge(corpus.warnings))
    documents = keeping_predictions_apart(corpus.documents, source, to, reviewed)
    losses = write_corpus(documents, target, to, scheme, options.language)
    corpus_options.warn(f"{target} does not keep {loss}" for loss in losses)
    typer.echo(f"{target}: {CorpusSize.of(documents)}, as {to}")
