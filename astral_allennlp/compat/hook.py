"""Notices the import of AllenNLP.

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
        if name.partition(".")[0] in ("allennlp", "allennlp_models"):
            from astral_allennlp.compat.loader import find_patched

            return find_patched(name, path)
        return None


def install() -> None:
    if ImportHook not in sys.meta_path:
        sys.meta_path.insert(0, ImportHook)
