"""What a part of a config would build, found without building it."""

from inspect import Parameter
from typing import Any

from allennlp.common import Registrable
from allennlp.common.from_params import infer_params


def resolve(base: type, config: dict[str, Any]) -> tuple[type | None, dict[str, Parameter]]:
    """The class that `config` names, and its arguments. An unknown name gives None, and none."""
    if base not in Registrable._registry:
        return base, infer_params(base)
    registry: Any = base
    name = config.get("type", registry.default_implementation)
    if name not in registry.list_available():
        return None, {}
    cls, constructor = registry.resolve_class_name(name)
    return cls, infer_params(cls, getattr(cls, constructor or "__init__"))
