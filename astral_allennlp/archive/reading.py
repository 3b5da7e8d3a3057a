"""Opens an archive that may be damaged, or may come from a stranger."""

import gzip
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from astral_allennlp.errors import AstralError
from astral_allennlp.files import MAX_EXPANSION, AnyPath, max_unpacked_size

_CHUNK_BYTES, _BUFFER_BYTES = 1 << 20, 1 << 16


@contextmanager
def unpacked(archive: AnyPath, cleanup: bool = True) -> Iterator[str]:
    """A temporary folder with the archive's members, once its checksum has been found right.

    Nothing is written outside that folder, whatever the members are called.
    """
    folder = tempfile.mkdtemp()
    with ExitStack() as removal:
        removal.callback(shutil.rmtree, folder)
        with _open(Path(archive)) as (tar, members):
            for member in members:
                tar.extract(member, folder, filter="data")
        if not cleanup:
            removal.pop_all()
        yield folder


def as_folder(model: AnyPath) -> AbstractContextManager[str]:
    """The model's own folder, or else a temporary one with its archive's members."""
    return nullcontext(str(model)) if Path(model).is_dir() else unpacked(model)


def read_members(
    model: Path, names: Collection[str], first_only: bool = False, verify: bool = False
) -> dict[str, bytes]:
    """The content of each named file that an archive or a folder has, reading as little as it can.

    With `first_only`, it looks at just the first member of an archive. With `verify`, it reads on
    to the checksum at the end.
    """
    if model.is_dir():
        return {name: (model / name).read_bytes() for name in names if (model / name).is_file()}
    found = {}
    with _open(model) as (tar, members):
        for member in members:
            name = member.name.removeprefix("./")
            if name in names and member.isfile() and (file := tar.extractfile(member)):
                found[name] = file.read()
            if first_only or (len(found) == len(names) and not verify):
                break
    return found


@contextmanager
def _open(archive: Path) -> Iterator[tuple[tarfile.TarFile, Iterator[tarfile.TarInfo]]]:
    limit = max_unpacked_size(archive.stat().st_size)

    def check_size(size: int) -> None:
        if size > limit:
            raise tarfile.TarError(f"it expands over {MAX_EXPANSION} times")

    def members() -> Iterator[tarfile.TarInfo]:
        for member in tar:
            check_size(member.offset_data + member.size)
            yield member
        while stream.read(_CHUNK_BYTES):  # gzip checks its CRC only at the very end
            check_size(stream.tell())

    try:
        with (
            gzip.open(archive) as stream,
            tarfile.open(fileobj=stream, mode="r|", bufsize=_BUFFER_BYTES) as tar,
        ):
            yield tar, members()
    except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise AstralError(f"{archive} is not a whole model archive: {error}") from error
