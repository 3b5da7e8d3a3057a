"""What a run's folder holds, and what that says about how far the run has got."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from astral_allennlp.archive.config import CONFIG_NAME
from astral_allennlp.archive.writing import ARCHIVED_VOCABULARY
from astral_allennlp.errors import check_version

#: `astral train` writes these before AllenNLP starts: the config, and any records from memory.
JSONNET_NAME, RECORDS_NAME = "train.jsonnet", "records"
#: Runs of the first release have no such file, and count as version 1.
_VERSION_NAME, _VERSION = "run_version.txt", 2
#: What else a run writes before its first checkpoint.
_PRELIMINARY = re.compile(
    r"(config|meta|astral)\.json|\..*\.part|out(_worker\d+)?\.log|vocabulary|encoders|student"
    rf"|{_VERSION_NAME}|{RECORDS_NAME}|{ARCHIVED_VOCABULARY}"
)


def is_run(folder: Path) -> bool:
    """Whether training made this folder. Nothing is ever deleted from any other."""
    config = folder / CONFIG_NAME
    if config.is_file():
        content = config.read_bytes()
        return all(
            key in content for key in (b'"trainer"', b'"dataset_reader"', b'"train_data_path"')
        )
    # It may have been stopped before the config was written, or while it was.
    temporary = [*folder.glob(f".{CONFIG_NAME}.part"), *folder.glob(f".*.part/{CONFIG_NAME}")]
    return bool(temporary) or ((folder / JSONNET_NAME).is_file() and not outputs(folder))


def outputs(folder: Path) -> list[Path]:
    """Everything in the folder but what `astral train` put there for AllenNLP to read."""
    has_jsonnet = (folder / JSONNET_NAME).is_file()
    inputs = (JSONNET_NAME, RECORDS_NAME) if has_jsonnet else ()
    return [path for path in folder.glob("*") if path.name not in inputs]


def has_begun(folder: Path) -> bool:
    """Whether the folder holds anything that starting again would lose, such as a checkpoint."""
    return not all(_PRELIMINARY.fullmatch(path.name) for path in outputs(folder))


def delete(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


@contextmanager
def starting_afresh(folder: Path) -> Iterator[None]:
    """Empties the folder for a new run. If that ends before it has begun, as for a mistake
    in its data, the folder is put back as it was, with any earlier model in it."""
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    earlier = list(folder.iterdir())
    beside = folder.parent if earlier else None
    with TemporaryDirectory(prefix=f".{folder.name}.", suffix=".replaced", dir=beside) as aside:
        moved = [shutil.move(path, aside) for path in earlier]
        try:
            yield
        except BaseException:
            if not has_begun(folder):
                delete(folder.iterdir() if existed else [folder])
                for path in moved:
                    shutil.move(path, folder)
            raise


def has_checkpoint(folder: Path) -> bool:
    return any(folder.glob("model_state_*.th"))


def stamp_version(folder: Path) -> None:
    """Marks a new run as begun by this release, and refuses one that a later release began."""
    stamp = folder / _VERSION_NAME
    if not has_checkpoint(folder):
        stamp.write_text(f"{_VERSION}\n")
    elif stamp.exists():
        check_version(f"The run in {folder}", int(stamp.read_text()), _VERSION)


def is_from_first_release(folder: Path) -> bool:
    """Such a run must go on with the data that it began with, which is now divided differently."""
    return not (folder / _VERSION_NAME).exists() and has_checkpoint(folder)
