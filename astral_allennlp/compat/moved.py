"""Keeps the import paths of released modules that have moved."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_PACKAGE = "astral_allennlp."
#: Each old path, and where the module is now. A module that moves again keeps all its old rows.
MOVED = {
    "core.casing": "text.casing",
    "core.chain.jit": "core.jit",
    "core.features.passes": "core.features.bert_layers",
    "corpus.aligning": "corpus.character_spans",
    "corpus.chinese": "text.chinese",
    "corpus.chinese_pretraining": "core.vectors.skip_gram",
    "corpus.chinese_settings": "core.vectors.settings",
    "corpus.chinese_vectors": "core.vectors.unit_file",
    "corpus.document": "text.document",
    "corpus.formats.annotated": "corpus.annotated",
    "corpus.formats.header": "corpus.formats.columns.header",
    "corpus.formats.json_file": "corpus.record_files.json_file",
    "corpus.formats.layout": "corpus.formats.columns.layout",
    "corpus.formats.rows": "corpus.formats.columns.rows",
    "corpus.spacy_import": "text.spacy_import",
    "corpus.tokenising": "text.tokeniser",
    "corpus.word_splitting": "text.words",
    "corpus.word_vectors": "core.vectors.word_file",
    "deploy.exporting": "deploy.export",
    "deploy.results": "tagging.results",
    "deploy.tagger": "loading",
    "plugin.training.batches": "plugin.sampler",
    "plugin.training.optimizer": "plugin.optimizer",
    "plugin.training.run": "training.run",
}


class _AliasLoader:
    """Makes the old path a second name for the very same module, so nothing registers twice."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        new_path = MOVED[module.__name__.removeprefix(_PACKAGE)]
        sys.modules[module.__name__] = import_module(_PACKAGE + new_path)


def find_moved(name: str) -> ModuleSpec | None:
    if name.removeprefix(_PACKAGE) in MOVED:
        return ModuleSpec(name, _AliasLoader())  # type: ignore[arg-type]
    return None
