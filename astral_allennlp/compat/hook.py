"""Notices the import of AllenNLP, or of a module of ours under an old name.

Every Python process in the environment loads this module, so it imports nothing until then.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec


class ImportHook:
    @staticmethod
    def find_spec(
        name: str, path: "Sequence[str] | None" = None, target: object = None
    ) -> "ModuleSpec | None":
        package = name.partition(".")[0]
        if package in ("allennlp", "allennlp_models"):
            from astral_allennlp.compat.loader import find_patched

            return find_patched(name, path)
        if package == "astral_allennlp" and not name.startswith(__package__):
            from astral_allennlp.compat.moved import find_moved

            return find_moved(name)
        return None


def install() -> None:
    if ImportHook not in sys.meta_path:
        sys.meta_path.insert(0, ImportHook)
