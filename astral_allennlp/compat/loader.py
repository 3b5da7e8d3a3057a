"""Loads AllenNLP's modules with lazy stubs for their slow imports, then patches them."""

import builtins
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from astral_allennlp.compat.lazy_stubs import import_or_stub
from astral_allennlp.compat.patching import PATCHES

#: The modules that declare patches. Each lives beside the code that its patches call, and must
#: not import AllenNLP at its top level, because it is imported first.
PATCH_MODULES = (
    "compat.libraries",
    "archive.allennlp_patches",
    "cli.allennlp_patches.commands",
    "training.allennlp_patches.config_checks",
    "cli.allennlp_patches.console",
    "training.allennlp_patches.distributed",
    "cli.allennlp_patches.overwrite_guards",
    "training.allennlp_patches.recovery",
)

for _name in PATCH_MODULES:
    import_module(f"astral_allennlp.{_name}")


class PatchingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        # Only AllenNLP's own import statements change, so no other library meets a lazy stub.
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_or_stub}
        super().exec_module(module)
        for patch in PATCHES[module.__name__]:
            patch(module)


def find_patched(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, path)
    if spec and isinstance(spec.loader, SourceFileLoader):
        spec.loader = PatchingLoader(name, spec.loader.path)
    return spec
