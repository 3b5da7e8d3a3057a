from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options.model import ModelArgument
from astral_allennlp.errors import AstralError


def export(
    model: ModelArgument,
    output: Annotated[Path, typer.Argument(metavar="OUT", help="The .tar.gz to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
) -> None:
    """Write an archive that holds its encoder too, for machines with no network."""
    from astral_allennlp.deploy.export import export_model

    if output.is_dir():
        raise AstralError(f"{output} is a folder. Name a file, such as {output / 'ner.tar.gz'}.")
    if output.exists() and not force:
        raise AstralError(f"{output} exists. Name another file, or replace it with --force.")
    export_model(model, output)
    typer.echo(f"Wrote {output} ({output.stat().st_size / 1e6:,.1f} MB)")
