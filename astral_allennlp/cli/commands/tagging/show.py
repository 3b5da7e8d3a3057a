import sys
from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.tagging.highlighting import for_terminal
from astral_allennlp.text.spacy_import import without_torch


@corpus_options.with_read_options
@without_torch()
def show(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="Predictions, or a corpus.")],
    *,
    options: ReadOptions,
) -> None:
    """Print a file's text with its entities marked."""
    from astral_allennlp.corpus.parsing.character_spans import character_spans
    from astral_allennlp.corpus.reading import read_corpus

    corpus = read_corpus(path, options)
    corpus_options.warn(corpus.warnings)
    for document in corpus.documents:
        spans = character_spans(document)
        typer.echo(f"{for_terminal(document.text, spans, sys.stdout.isatty())}\n")
