import shutil
from pathlib import Path
from typing import Annotated

import typer

from astral_allennlp.errors import AstralError

_FOLDERS = ("training_configs", "fixtures")


def init(folder: Annotated[Path, typer.Argument(help="Where to put them.")]) -> None:
    """Write the training configs and the sample corpora into a folder."""
    from astral_allennlp.training.run_config import STARTER_FOLDER

    copies = {
        folder / path.relative_to(STARTER_FOLDER): path
        for name in _FOLDERS
        for path in sorted((STARTER_FOLDER / name).rglob("*"))
        if path.is_file()
        and "archives" not in path.relative_to(STARTER_FOLDER).parts  # those are for our tests
    }
    for target, path in copies.items():
        if target.exists() and target.read_bytes() != path.read_bytes():
            raise AstralError(f"{target} exists and differs from ours, so nothing was written.")
    for target, path in copies.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    typer.echo(
        f"Wrote training_configs/ and fixtures/ into {folder}. From there, try:\n"
        "  astral train fixtures/sample -o runs/sample\n"
        "  allennlp train training_configs/conll.jsonnet --include-package astral_allennlp"
    )
