"""Builds the backend from an archive, inside a program that is not AllenNLP's own command."""

import logging
import pickle
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from astral_allennlp.errors import AstralError
from astral_allennlp.garbage_collection import without_collection
from astral_allennlp.tagging.backend import Backend
from astral_allennlp.tagging.locks import fork_safe_lock

if TYPE_CHECKING:
    import torch

#: Between them, these libraries log hundreds of lines as a model loads.
_VERBOSE_LOGGERS = (
    *("allennlp", "cached_path", "filelock", "h5py", "numba"),
    *("huggingface_hub", "httpcore", "httpcore2", "httpx", "httpx2", "urllib3"),
)
_lock = fork_safe_lock()


def open_backend(path: Path, device: "str | torch.device", precision: str) -> Backend:
    # Importing AllenNLP changes how logging works, so it too happens inside `leaving_no_trace`.
    with without_collection(), leaving_no_trace():
        from allennlp.common.util import import_module_and_submodules
        from allennlp.models.archival import load_archive

        from astral_allennlp.plugin.backend import AllenNlpBackend
        from astral_allennlp.plugin.embedders.documents import DocumentEmbedder

        _check_device(device)
        import_module_and_submodules("astral_allennlp.plugin")
        with _explaining_damage(path):
            archive = load_archive(path)
        model = archive.model.to(device).eval()
        backend = AllenNlpBackend(model, archive.validation_dataset_reader, precision)
        for module in model.modules():
            if isinstance(module, DocumentEmbedder):
                module.prepack()
        # The first text imports the tokeniser and compiles the kernels, which takes seconds.
        backend.predict([backend.tokeniser("Ready.")])
    return backend


@contextmanager
def leaving_no_trace() -> Iterator[None]:
    """Leaves the caller's logging as it was, and its stream of random numbers too, from which a
    network draws its initial weights before the stored ones replace them."""
    with _lock:
        import torch

        logger_class = logging.getLoggerClass()  # importing AllenNLP replaces it
        levels = {logger: logger.level for logger in map(logging.getLogger, _VERBOSE_LOGGERS)}
        for logger in levels:
            logger.setLevel(logging.ERROR)
        try:
            with torch.random.fork_rng(devices=[]):
                yield
        finally:
            logging.setLoggerClass(logger_class)
            for logger, level in levels.items():
                if logger.level == logging.ERROR:  # or a library set its own as it was imported
                    logger.setLevel(level)


def _check_device(device: "str | torch.device") -> None:
    import torch

    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise AstralError(f"The device {str(device)!r} cannot be used: {reason}") from error


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    """Turns the many ways in which reading an archive fails into one message."""
    from allennlp.common.checks import ConfigurationError

    unpacking = (OSError, EOFError, tarfile.TarError, zlib.error, pickle.UnpicklingError)
    try:
        yield
    except (*unpacking, ConfigurationError, KeyError, RuntimeError, ValueError) as error:
        reason = " ".join(str(error).split())[:300]
        if isinstance(error, OSError) and error.errno and not isinstance(error, FileNotFoundError):
            # A full disk or a folder that may not be written to is no fault of the archive's.
            raise AstralError(f"{path} could not be opened: {reason}") from error
        raise AstralError(f"{path} is damaged, or is not one of our models: {reason}") from error
