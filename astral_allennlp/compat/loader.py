"""Loads AllenNLP's modules with stand-ins for their imports, then mends them."""

import builtins
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from astral_allennlp.compat import (  # noqa: F401
    archives,
    commands,
    configs,
    console,
    distributed,
    overwriting,
    recovery,
)
from astral_allennlp.compat.mends import MENDS
from astral_allennlp.compat.stand_ins import import_or_stand_in

if sys.version_info >= (3, 11):
    from astral_allennlp.compat import libraries  # noqa: F401
else:
    from astral_allennlp.compat import stock  # noqa: F401


class MendingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        # Only AllenNLP's own import statements change, so no other library meets a stand-in.
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_or_stand_in}
        super().exec_module(module)
        for mend in MENDS[module.__name__]:
            mend(module)


def find_mended(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, path)
    if spec and isinstance(spec.loader, SourceFileLoader):
        spec.loader = MendingLoader(name, spec.loader.path)
    return spec
