"""What every reader and writer does to keep a user's files safe."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from astral_allennlp.errors import AstralError

AnyPath = str | os.PathLike[str]

#: Compressed input, whether a corpus or a model archive, may expand this many times.
MAX_EXPANSION = 200
# Small files are exempt: a toy corpus repeats itself, and costs nothing to unpack.
_ALWAYS_UNPACKED_BYTES = 16 << 20
#: The first bytes of anything that gzip has compressed.
GZIP_MAGIC = b"\x1f\x8b"


def has_gzip_suffix(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def file_hash(path: Path, salt: str = "") -> str:
    """The SHA-256 of `salt` and then the file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(salt.encode())).hexdigest()


def is_stream(path: Path) -> bool:
    """Whether an output is a FIFO or a device, which can be written to but not replaced."""
    return path.exists() and not path.is_file()


def max_unpacked_size(packed_size: int) -> int:
    """The most bytes that a compressed file of `packed_size` bytes may unpack to."""
    return max(_ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed_size)


@contextmanager
def atomic_write(path: AnyPath) -> Iterator[Path]:
    """Gives a temporary file to write, which becomes `path` only if the block succeeds.

    The temporary file has the same name as `path`, alone in a hidden `.*.part` folder that the
    block may also use as scratch space. A symbolic link, a FIFO or a device is written through,
    and a file that is replaced keeps its permissions. Missing folders are made.
    """
    path = Path(path)
    if path.is_dir():
        raise AstralError(f"{path} is a folder. Name a file to write.")
    to_stream = is_stream(path)
    target = Path(os.path.realpath(path))
    # A rename is atomic only within one file system, so the temporary file goes beside its target.
    beside = None if to_stream else target.parent
    folder = None
    try:
        if beside:
            beside.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", suffix=".part", dir=beside) as folder:
            temporary = Path(folder, path.name)
            yield temporary
            if to_stream:
                with temporary.open("rb") as written, path.open("wb") as stream:
                    shutil.copyfileobj(written, stream)
                return
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
    except OSError as error:
        about_another_file = folder and error.filename and folder not in str(error.filename)
        if error.errno is None or about_another_file:
            raise
        # It would otherwise name the temporary file, or no file at all.
        raise OSError(error.errno, error.strerror, str(path)) from error


def walk(folder: Path, keep: Callable[[Path], bool]) -> Iterator[Path]:
    """The files under a folder in sorted order, less any file or folder that `keep` rejects."""
    for path in sorted(filter(keep, folder.iterdir())):
        if not path.is_dir():
            yield path
        # Following a link to a folder above this one would loop for ever.
        elif not folder.resolve().is_relative_to(path.resolve()):
            yield from walk(path, keep)


def refuse_to_overwrite(
    output: AnyPath, inputs: Iterable[AnyPath | None], *, or_inside: bool = False
) -> None:
    """Raises if `output` is one of `inputs` under any name, or is a folder that holds one.

    With `or_inside`, it may not lie in an input folder either. That is for folders which are read
    whole, where the output would become part of the input.
    """
    target = Path(os.path.realpath(output))
    for given in filter(None, inputs):
        if not os.path.exists(given):  # noqa: PTH110 - unlike Path's, this takes any string
            continue
        source = Path(given).resolve()
        if target.exists() and any(map(target.samefile, (source, *source.parents))):
            raise AstralError(
                f"Writing to {output} would overwrite {given}, an input. Choose another place."
            )
        if or_inside and source in target.parents:
            raise AstralError(
                f"{output} is inside the input folder {given}. Choose a place outside it."
            )


def refuse_to_replace(output: AnyPath, force: bool) -> None:
    """Every command and call that writes a file asks this first. A pipe or a device is no file."""
    if Path(output).is_file() and not force:
        raise AstralError(
            f"{output} exists. Name another file, or replace it with --force "
            "(in Python, force=True)."
        )


class WatchedFiles:
    """Notices that a file was changed, replaced or removed after this was made."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._states = {path: _state(path) for path in files}

    def first_changed(self, among: Iterable[Path] | None = None) -> Path | None:
        paths = self._states if among is None else (p for p in among if p in self._states)
        return next((path for path in paths if _state(path) != self._states[path]), None)


def _state(path: Path) -> tuple[int, int, int] | None:
    """None for what is not a file. A pipe changes all the time."""
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_ino, found.st_size, found.st_mtime_ns) if stat.S_ISREG(found.st_mode) else None
