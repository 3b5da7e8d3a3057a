"""Lets AllenNLP open an archive where the home folder cannot be written to."""

from pathlib import Path
from typing import Any

from astral_allennlp.cache import writable_or_temporary
from astral_allennlp.compat.patching import patches


@patches("allennlp.common.file_utils")
def use_a_writable_cache(file_utils: Any) -> None:
    """`cached_path` creates its cache folder even when it is given a local file."""
    folder = writable_or_temporary(Path(file_utils.CACHE_DIRECTORY), "allennlp")
    file_utils.CACHE_DIRECTORY = str(folder)
