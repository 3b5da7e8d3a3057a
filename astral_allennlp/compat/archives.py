"""Mends for writing and opening model archives."""

import gzip
import json
import pickle
import shutil
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from astral_allennlp.compat.drafts import drafting
from astral_allennlp.compat.mends import around, mends
from astral_allennlp.errors import AstralError
from astral_allennlp.limits import MOST_EXPANSION, most_unpacked

_opening = ContextVar("opening", default=False)


@contextmanager
def _importing_nothing() -> Iterator[None]:
    token = _opening.set(True)
    try:
        yield
    finally:
        _opening.reset(token)


@mends("allennlp.models.archival")
def write_an_archive_whole(archival: Any) -> None:
    """A run that is stopped while it archives leaves half of a `model.tar.gz`."""

    @around(archival, "archive_model")
    def archive_model(
        original: Callable[..., str],
        serialization_dir: str,
        weights: str = archival._DEFAULT_WEIGHTS,
        archive_path: str | None = None,
        include_in_archive: list[str] | None = None,
    ) -> str:
        target = Path(archive_path or serialization_dir)
        target = target / "model.tar.gz" if target.is_dir() else target
        with drafting(target) as draft:
            original(serialization_dir, weights, draft, include_in_archive)
        return str(target)


@mends("allennlp.models.archival")
def read_an_archives_config_as_data(archival: Any) -> None:
    """It is evaluated as Jsonnet, which can read the environment and any file."""
    from allennlp.common.params import Params, parse_overrides, with_overrides

    class StoredParams(Params):
        @classmethod
        def from_file(cls, path: str, overrides: str | dict[str, Any] = "") -> Any:
            try:
                config = {**json.loads(Path(path).read_bytes(), object_hook=_refuse_remote_code)}
            except (ValueError, TypeError, RecursionError) as error:
                raise AstralError(f"The archive's config.json is not JSON: {error}") from error
            text = overrides if isinstance(overrides, str) else json.dumps(overrides)
            return Params(with_overrides(config, parse_overrides(text)) if overrides else config)

    archival.Params = StoredParams

    @around(archival, "load_archive")
    def load_archive(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        try:
            with _importing_nothing():
                return original(*args, **kwargs)
        except pickle.UnpicklingError as error:
            raise AstralError("The archive's weights hold something other than tensors.") from error


@mends("allennlp.commands.evaluate")
def import_nothing_to_evaluate(evaluate: Any) -> None:
    """It builds a data loader and an evaluator from the archive's config, after loading it."""

    @around(evaluate, "evaluate_from_args")
    def run(original: Callable[..., Any], *args: Any) -> Any:
        with _importing_nothing():
            return original(*args)


@mends("allennlp.common.registrable")
def import_nothing_for_an_archive(registrable: Any) -> None:
    """A `type` with a dot in it imports that module, and calls whatever the last part names."""
    original = registrable.Registrable.resolve_class_name.__func__

    def resolve_class_name(cls: Any, name: str) -> Any:
        module, _, last = name.rpartition(".")
        if _opening.get() and module and name not in cls._registry[cls]:
            found = getattr(sys.modules.get(module), "__dict__", {}).get(last)
            if not (isinstance(found, type) and issubclass(found, cls)):
                raise AstralError(
                    f"The archive names {name} as a {cls.__name__}. "
                    "If you trust it, add --include-package for that package."
                )
        return original(cls, name)

    registrable.Registrable.resolve_class_name = classmethod(resolve_class_name)


def _refuse_remote_code(section: dict[str, Any]) -> dict[str, Any]:
    if section.get("trust_remote_code"):
        raise AstralError("The archive asks to run code that comes with a model, and is refused.")
    return section


@mends("allennlp.models.archival")
def unpack_with_care(archival: Any) -> None:
    """Stock unpacking writes wherever a member's name points, and stops short of the checksum.

    So an archive with one flipped bit usually loads, with wrong weights.
    """

    @contextmanager
    def extracted_archive(archive_file: str, cleanup: bool = True) -> Iterator[str]:
        folder = tempfile.mkdtemp()
        try:
            _unpack(archive_file, folder)
        except BaseException:
            shutil.rmtree(folder)
            raise
        try:
            yield folder
        finally:
            if cleanup:
                shutil.rmtree(folder)

    archival.extracted_archive = extracted_archive


def _unpack(archive_file: str, folder: str) -> None:
    most = most_unpacked(Path(archive_file).stat().st_size)

    def reach(size: int) -> None:
        if size > most:
            raise tarfile.TarError(f"it expands over {MOST_EXPANSION} times")

    try:
        with gzip.open(archive_file) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
            for member in members:
                reach(member.offset_data + member.size)
                members.extract(member, folder, filter="data")
            while stream.read(1 << 20):  # gzip checks its CRC only at the very end
                reach(stream.tell())
    except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise AstralError(f"{archive_file} is not a whole model archive: {error}") from error
