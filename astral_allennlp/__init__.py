"""ASTRAL and He and Sun named-entity taggers, as one AllenNLP plugin.

Every Python process in the environment imports this file at start-up, so it must stay trivial.
"""

from astral_allennlp.compat.hook import install as _install_hook

__all__ = [
    "AstralError",
    "Candidate",
    "Entity",
    "TaggedText",
    "Tagger",
    "load",
    "tag_files",
    "train",
]

TYPE_CHECKING = False  # type checkers go by the name, and importing `typing` takes time
if TYPE_CHECKING:
    from astral_allennlp.deploy.bulk.job import tag_files
    from astral_allennlp.errors import AstralError
    from astral_allennlp.loading import StoredTagger as Tagger
    from astral_allennlp.loading import load
    from astral_allennlp.tagging.results import Candidate, Entity, TaggedText
    from astral_allennlp.training.launch import train
else:
    # Each public name is imported when it is first used, from this module and under this name.
    _DEFINITIONS = {
        "AstralError": ("errors", "AstralError"),
        "Candidate": ("tagging.results", "Candidate"),
        "Entity": ("tagging.results", "Entity"),
        "TaggedText": ("tagging.results", "TaggedText"),
        "Tagger": ("loading", "StoredTagger"),
        "load": ("loading", "load"),
        "tag_files": ("deploy.bulk.job", "tag_files"),
        "train": ("training.launch", "train"),
    }

    def __getattr__(name: str) -> object:
        if name not in _DEFINITIONS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        module, defined_as = _DEFINITIONS[name]
        return getattr(import_module(f"{__name__}.{module}"), defined_as)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]


_install_hook()
