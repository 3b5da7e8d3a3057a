"""From what a user calls a model to where it is."""

import os
from pathlib import Path

from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.files import GZIP_MAGIC, AnyPath

ARCHIVE_NAME = "model.tar.gz"
#: The weights' name in an archive, and in the folder of a run.
WEIGHTS_NAMES = ("weights.th", "best.th")
SHIPPED_FOLDER = Path(__file__).parent.parent / "models"


def shipped_models() -> dict[str, Path]:
    archives = sorted(SHIPPED_FOLDER.glob("*.tar.gz"))
    return {path.name.removesuffix(".tar.gz"): path for path in archives}


def find_model(model: AnyPath) -> Path:
    """The absolute path of an archive, or of a folder with the same contents.

    `model` is an archive, a run's folder or the name of a shipped model. A path that exists wins.
    """
    found = Path(model).expanduser().absolute()
    shipped = shipped_models()
    is_model = found.is_file() or any((found / n).is_file() for n in (ARCHIVE_NAME, *WEIGHTS_NAMES))
    # A folder of English texts may well be called `en`, and is no model.
    if not is_model and os.fspath(model) in shipped:
        return shipped[os.fspath(model)]
    if not found.exists():
        raise AstralError(
            f"{model} does not exist.{did_you_mean(model, shipped)} Give a {ARCHIVE_NAME}, "
            f"a run's folder, or the name of a shipped model: {', '.join(shipped)}."
        )
    if (found / ARCHIVE_NAME).is_file():
        return found / ARCHIVE_NAME
    if found.is_dir() and not is_model:
        raise AstralError(f"{model} holds no {ARCHIVE_NAME}, nor the best.th of an unfinished run.")
    if found.is_file():
        with found.open("rb") as stream:
            if stream.read(2) != GZIP_MAGIC:
                raise AstralError(f"{model} is not a model archive. Give a run's {ARCHIVE_NAME}.")
    return found
