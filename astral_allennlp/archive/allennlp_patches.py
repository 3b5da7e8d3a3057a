"""Has AllenNLP write and open archives through the modules beside this one."""

import json
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from astral_allennlp.archive.config import CONFIG_NAME, is_ours, parse_config
from astral_allennlp.archive.location import ARCHIVE_NAME
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.cache import writable_or_temporary
from astral_allennlp.compat.patching import around, patches
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write

_opening = ContextVar("opening", default=False)


@contextmanager
def _importing_nothing() -> Iterator[None]:
    token = _opening.set(True)
    try:
        yield
    finally:
        _opening.reset(token)


@patches("allennlp.models.archival")
def write_an_archive_whole(archival: Any) -> None:
    """A stock run that is stopped while it archives leaves half of a `model.tar.gz`.

    The archive of one of our models also gets its manifest.
    """
    from astral_allennlp.archive.writing import write_archive

    @around(archival, "archive_model")
    def archive_model(
        original: Callable[..., str],
        serialization_dir: str,
        weights: str = archival._DEFAULT_WEIGHTS,
        archive_path: str | None = None,
        include_in_archive: list[str] | None = None,
    ) -> str:
        target = Path(archive_path or serialization_dir)
        target = target / ARCHIVE_NAME if target.is_dir() else target
        folder = Path(serialization_dir)
        is_tagger = (folder / "vocabulary/labels.txt").is_file() and (folder / weights).is_file()
        if is_tagger and is_ours(json.loads((folder / CONFIG_NAME).read_bytes())):
            write_archive(
                folder, target, weights=folder / weights, include=include_in_archive or ()
            )
        else:
            with atomic_write(target) as temporary:
                original(serialization_dir, weights, temporary, include_in_archive)
        return str(target)


@patches("allennlp.models.archival")
def read_an_archives_config_as_data(archival: Any) -> None:
    """Stock AllenNLP evaluates it as Jsonnet, which can read the environment and any file."""
    params = sys.modules[archival.Params.__module__]

    class StoredParams(archival.Params):
        @classmethod
        def from_file(cls, path: str, overrides: str | dict[str, Any] = "") -> Any:
            config = parse_config(Path(path).read_bytes())
            text = overrides if isinstance(overrides, str) else json.dumps(overrides)
            if overrides:
                config = params.with_overrides(config, params.parse_overrides(text))
            return params.Params(config)

    archival.Params = StoredParams

    @around(archival, "load_archive")
    def load_archive(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        try:
            with _importing_nothing():
                return original(*args, **kwargs)
        except pickle.UnpicklingError as error:
            raise AstralError("The archive's weights hold something other than tensors.") from error


@patches("allennlp.commands.evaluate")
def import_nothing_to_evaluate(evaluate: Any) -> None:
    """`evaluate` goes on to build a data loader and an evaluator from the archive's config."""

    @around(evaluate, "evaluate_from_args")
    def run(original: Callable[..., Any], *args: Any) -> Any:
        with _importing_nothing():
            return original(*args)


@patches("allennlp.common.registrable")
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


@patches("allennlp.models.archival")
def unpack_with_care(archival: Any) -> None:
    """Stock unpacking writes wherever a member's name points, and stops short of the checksum.

    So an archive with one flipped bit usually loads, with wrong weights.
    """
    archival.extracted_archive = unpacked


@patches("allennlp.common.file_utils")
def use_a_writable_cache(file_utils: Any) -> None:
    """`cached_path` makes its cache folder even for a local file, and home may be read-only."""
    folder = writable_or_temporary(Path(file_utils.CACHE_DIRECTORY), "allennlp")
    file_utils.CACHE_DIRECTORY = str(folder)
