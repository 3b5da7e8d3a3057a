import shlex
from pathlib import Path
from typing import Annotated

import typer


def download(
    name: Annotated[
        str,
        typer.Argument(help="wnut17 or weibo. For conll2003 and ontonotes, says how to get them."),
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put its files.")],
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A folder elsewhere that serves the very same files."),
    ] = None,
) -> None:
    """Fetch a public corpus from a pinned commit, and verify its checksums."""
    from astral_allennlp.corpus.downloads import fetch, public_corpus

    corpus = public_corpus(name)
    typer.echo(f"{corpus.credit}\nLicence: {corpus.licence}")
    for path in fetch(corpus, folder, mirror):
        typer.echo(f"  {path}")
    typer.echo(
        f"To train on it:\n  ASTRAL_DATA={shlex.quote(str(folder))} allennlp train "
        f"training_configs/{corpus.config} --include-package astral_allennlp"
    )
