from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.outputs import Force
from astral_allennlp.core.he_sun.skip_gram_settings import SkipGram


def pretrain(
    text: Annotated[Path, typer.Argument(help="Chinese text, a post a line; plain or .gz.")],
    out: Annotated[Path, typer.Argument(help="The file to write, for ASTRAL_VECTORS.")],
    dim: Annotated[int, typer.Option(min=1, help="The vectors' width.")] = SkipGram.dim,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = SkipGram.epochs,
    min_count: Annotated[
        int, typer.Option(min=1, help="A rarer unit gets no vector.")
    ] = SkipGram.min_count,
    max_units: Annotated[
        int, typer.Option(min=1, help="Keep at most this many of each kind, commonest first.")
    ] = SkipGram.most_units,
    workers: Annotated[
        int, typer.Option(min=1, help="Threads. More than one is faster, but not repeatable.")
    ] = SkipGram.workers,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = SkipGram.seed,
    encoding: Annotated[str, typer.Option(help="The text's, such as gb18030.")] = "utf-8",
    force: Force = False,
) -> None:
    """Learn vectors of positional characters, characters and bigrams from unlabelled text."""
    from astral_allennlp.core.he_sun.skip_gram import pretrain_vectors

    settings = SkipGram(dim, epochs, min_count, max_units, workers, seed)
    tables = pretrain_vectors(text, out, settings, encoding, force)
    counts = ", ".join(f"{len(vectors.units):,} {kind}" for kind, vectors in tables.items())
    typer.echo(f"{out}: {counts}")
