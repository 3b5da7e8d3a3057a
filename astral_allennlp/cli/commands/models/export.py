from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.cli.options.model import ModelArgument
from astral_allennlp.cli.outputs import Force
from astral_allennlp.errors import AstralError
from astral_allennlp.files import refuse_to_replace


def export(
    model: ModelArgument,
    output: Annotated[Path, typer.Argument(metavar="OUT", help="The .tar.gz to write.")],
    force: Force = False,
) -> None:
    """Write an archive that holds its encoder too, for machines with no network."""
    from astral_allennlp.deploy.export import export_model

    if output.is_dir():
        raise AstralError(f"{output} is a folder. Name a file, such as {output / 'ner.tar.gz'}.")
    refuse_to_replace(output, force)
    export_model(model, output)
    typer.echo(f"Wrote {output} ({output.stat().st_size / 1e6:,.1f} MB)")
