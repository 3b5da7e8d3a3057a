"""Patches for Python 3.10, where AllenNLP is installed with the old libraries that it pins."""

from collections.abc import Callable
from typing import Any

from astral_allennlp.compat.patching import around, patches


@patches("allennlp.common.util")
def leave_out_the_astral_command(util: Any) -> None:
    """`--include-package` imports every module, and the pinned typer is too old for these."""

    @around(util, "import_module_and_submodules")
    def import_all(original: Callable[..., None], name: str, exclude: Any = None) -> None:
        original(name, {"astral_allennlp.cli", *(exclude or ())})
