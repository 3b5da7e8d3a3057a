"""ASTRAL and He and Sun named-entity taggers, as one AllenNLP plugin.

Every Python process in the environment imports this file at start-up, so it must stay trivial.
"""

from astral_allennlp.compat.hook import install as _install_hook

__version__ = "0.2.0"
__all__ = [
    "AstralError",
    "Candidate",
    "Entity",
    "TaggedText",
    "Tagger",
    "index_files",
    "load",
    "tag_files",
    "train",
]

TYPE_CHECKING = False  # type checkers go by the name, and importing `typing` takes time
if TYPE_CHECKING:
    from astral_allennlp.deploy.bulk.indexing import index_files
    from astral_allennlp.deploy.bulk.job import tag_files
    from astral_allennlp.errors import AstralError
    from astral_allennlp.loading import load
    from astral_allennlp.tagging.results import Candidate, Entity, TaggedText
    from astral_allennlp.tagging.tagger import Tagger
    from astral_allennlp.training.launch import train
else:
    # Each public name is imported when it is first used, from this module.
    _MODULES = {
        "AstralError": "errors",
        "Candidate": "tagging.results",
        "Entity": "tagging.results",
        "TaggedText": "tagging.results",
        "Tagger": "tagging.tagger",
        "index_files": "deploy.bulk.indexing",
        "load": "loading",
        "tag_files": "deploy.bulk.job",
        "train": "training.launch",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]


_install_hook()
