"""How a patch to one of AllenNLP's modules is declared."""

from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from typing import Any

Patch = Callable[[Any], None]

#: For each AllenNLP module's name, what to do to that module once it has been imported.
PATCHES: defaultdict[str, list[Patch]] = defaultdict(list)


def patches(module: str) -> Callable[[Patch], Patch]:
    """Has the decorated function called with `module`, before anything else sees that module."""

    def register(patch: Patch) -> Patch:
        PATCHES[module].append(patch)
        return patch

    return register


def around(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces `owner.name` by the decorated function, whose first argument is the original."""

    def replace(replacement: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        @wraps(original)
        def call(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        setattr(owner, name, call)

    return replace
