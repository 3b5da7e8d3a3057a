"""Defers AllenNLP's imports of libraries until they are really used.

AllenNLP imports all of these on every command. Some we do not install (torchvision, fairscale),
some have dropped names that it asks for (transformers, huggingface_hub), and the rest take seconds.
"""

import builtins
import pkgutil
from collections.abc import Sequence
from typing import Any

from astral_allennlp.errors import AstralError

DEFERRED = {
    "fairscale",
    "huggingface_hub",
    "nltk",
    "pytest",
    "scipy",
    "sklearn",
    "spacy",
    "tensorboardX",
    "torchvision",
    "transformers",
}
REPLACED = {"transformers.AdamW": "astral_allennlp.compat.adamw.AdamW"}


class LazyStub:
    """Stands for a dotted name, and imports it when it is first really used."""

    def __init__(self, name: str) -> None:
        self.__name = name

    def __resolve(self) -> Any:
        try:
            return pkgutil.resolve_name(REPLACED.get(self.__name, self.__name))
        except (ImportError, AttributeError) as error:
            raise AstralError(f"This part of AllenNLP needs {self.__name}: {error}") from error

    def __getattr__(self, name: str) -> Any:
        if name == "__version__":
            return self.__resolve().__version__
        if name.startswith("_"):  # typing, inspect and copy all probe for these
            raise AttributeError(name)
        return LazyStub(f"{self.__name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__resolve()(*args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self.__resolve()[key]

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__resolve())

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type]:
        try:
            return (self.__resolve(),)
        except AstralError:
            # The subclass can be defined, and fails only if it is built.
            return (type("Missing", (), {"__init__": lambda *_, **__: self.__resolve()}),)


def import_or_stub(
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> Any:
    """`__import__`, as AllenNLP's modules see it."""
    library = name.partition(".")[0]
    if level == 0 and library in DEFERRED:
        return LazyStub(name if fromlist else library)
    return builtins.__import__(name, globals, locals, fromlist or (), level)
