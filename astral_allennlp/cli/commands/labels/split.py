from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.corpus.format_table import TABLE
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError
from astral_allennlp.files import refuse_to_overwrite, refuse_to_replace
from astral_allennlp.text.spacy_import import without_torch


@corpus_options.with_read_options
@without_torch()
def split(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A file or folder to divide.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the parts.")],
    dev: Annotated[float, typer.Option(min=0, max=1, help="The share of documents.")] = 0.1,
    test: Annotated[float, typer.Option(min=0, max=1, help="The share of documents.")] = 0.1,
    seed: Annotated[int, typer.Option(help="Seeds the choice of documents.")] = 0,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the parts of an earlier split.")
    ] = False,
    to: corpus_options.To = None,
    scheme: corpus_options.Scheme = "BIO",
    reviewed: corpus_options.Reviewed = False,
    *,
    options: ReadOptions,
) -> None:
    """Divide a corpus into train, dev and test files of its own format, keeping documents whole."""
    from astral_allennlp.corpus.reading import read_corpus
    from astral_allennlp.corpus.splits import split_documents
    from astral_allennlp.corpus.summary import CorpusSize, abridge, compare_splits
    from astral_allennlp.corpus.writing import (
        SUFFIXES,
        keeping_predictions_apart,
        output_format,
        write_corpus,
    )

    if not dev + test < 1:
        raise AstralError("--dev and --test leave nothing for train; they must sum to less than 1")
    corpus = read_corpus(source, options)
    corpus_options.warn(abridge(corpus.warnings))
    to = output_format(folder, to or TABLE[corpus.format].nearest or corpus.format)
    documents = keeping_predictions_apart(corpus.documents, source, to, reviewed)

    shares = {"train": 1 - dev - test, "dev": dev, "test": test}
    shares = {name: share for name, share in shares.items() if share}
    if len(documents) < len(shares):
        raise AstralError(
            f"{source} has too few documents ({len(documents)}) for {len(shares)} parts, "
            "and a document is never divided"
        )
    paths = {name: folder / f"{name}{SUFFIXES[to]}" for name in shares}
    _check_outputs(source, folder, list(paths.values()), force)
    divided = split_documents(documents, list(shares.values()), seed)
    parts = dict(zip(shares, divided, strict=True))
    for name, part in parts.items():
        losses = write_corpus(part, paths[name], to, scheme, options.language)
        corpus_options.warn(f"{paths[name]} does not keep {loss}" for loss in losses)
        typer.echo(f"{paths[name]}: {CorpusSize.of(part)}")
    corpus_options.warn(compare_splits(parts))


def _check_outputs(source: Path, folder: Path, paths: list[Path], force: bool) -> None:
    from astral_allennlp.corpus.splits import split_candidates

    for path in paths:
        refuse_to_overwrite(path, [source], or_inside=True)
    found = split_candidates(folder).values() if folder.is_dir() else []
    for path in (path for candidates in found for path in candidates):
        if path not in paths:
            raise AstralError(f"{path} would pass for one of the parts; choose another folder")
        refuse_to_replace(path, force)
