"""From what a user calls a model to where it is."""

import os
from dataclasses import dataclass
from pathlib import Path

from astral_allennlp.errors import AstralError, did_you_mean
from astral_allennlp.files import GZIP_MAGIC, AnyPath

ARCHIVE_NAME = "model.tar.gz"
#: The weights' name in an archive, and in the folder of a run.
WEIGHTS_NAMES = ("weights.th", "best.th")
SHIPPED_FOLDER = Path(__file__).parent.parent / "models"
#: The name for the two shipped models that together read any language, and their own names.
AUTO, ENGLISH_MODEL, MULTILINGUAL_MODEL = "auto", "en", "multi"
#: What tags wherever a model may be left out.
DEFAULT_MODEL = AUTO


@dataclass(frozen=True)
class ModelPair:
    """Where the two models of `auto` are."""

    english: Path
    other: Path

    def __str__(self) -> str:
        return f"{self.english} and {self.other}"


#: Where the model of a tagger is stored.
Location = Path | ModelPair


def shipped_models() -> dict[str, Path]:
    archives = sorted(SHIPPED_FOLDER.glob("*.tar.gz"))
    return {path.name.removesuffix(".tar.gz"): path for path in archives}


def locate(model: AnyPath | ModelPair) -> Location:
    """Like `find_model`, but it also takes `auto`, which can do nothing but tag."""
    if isinstance(model, ModelPair):
        return model
    if not _is_auto(model):
        return find_model(model)
    return ModelPair(*(SHIPPED_FOLDER / f"{n}.tar.gz" for n in (ENGLISH_MODEL, MULTILINGUAL_MODEL)))


def paths_of(location: Location) -> list[Path]:
    return [location.english, location.other] if isinstance(location, ModelPair) else [location]


def find_model(model: AnyPath) -> Path:
    """The absolute path of an archive, or of a folder with the same contents.

    `model` is an archive, a run's folder or the name of a shipped model. A path that exists wins.
    """
    if _is_auto(model):
        raise AstralError(
            f"{AUTO} is two models, and this takes one. Name {ENGLISH_MODEL} for English, or "
            f"{MULTILINGUAL_MODEL} for any language."
        )
    found = Path(model).expanduser().absolute()
    shipped, is_model = shipped_models(), _holds_model(found)
    # A folder of English texts may well be called `en`, and is no model.
    if not is_model and os.fspath(model) in shipped:
        return shipped[os.fspath(model)]
    if not found.exists():
        names = [AUTO, *shipped]
        raise AstralError(
            f"{model} does not exist.{did_you_mean(model, names)} Give a {ARCHIVE_NAME}, "
            f"a run's folder, or the name of a shipped model: {', '.join(names)}."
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


def _is_auto(model: AnyPath) -> bool:
    return os.fspath(model) == AUTO and not _holds_model(Path(AUTO))


def _holds_model(path: Path) -> bool:
    return path.is_file() or any((path / n).is_file() for n in (ARCHIVE_NAME, *WEIGHTS_NAMES))
