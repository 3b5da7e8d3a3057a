"""The spaCy component, `astral`."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from astral_allennlp.archive.location import AUTO, ModelPair, locate
from astral_allennlp.deploy.spacy.annotation import annotate
from astral_allennlp.deploy.spacy.storage import ComponentFiles, copy_pair, unpacked_bytes
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath
from astral_allennlp.loading import load
from astral_allennlp.tagging.batching import BATCH_SIZE, isolating_failures, read_ahead
from astral_allennlp.tagging.results import TaggedText
from astral_allennlp.tagging.tagger import Tagger

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.training import Example

#: spaCy's signature: the component's name, the component, the documents that failed, the error.
ErrorHandler = Callable[[str, Any, list["Doc"], Exception], Any]


class AstralComponent:
    """Tags `doc.text` as the model's own tokeniser splits it, whatever spaCy's tokens are."""

    def __init__(
        self,
        name: str,
        model: str,
        rules: Sequence[str] | None,
        overwrite_ents: bool,
        scorer: Callable[..., dict[str, Any]] | None,
        error_handler: ErrorHandler,
        options: Mapping[str, Any],
    ) -> None:
        """`options` are the other keywords of `load`."""
        self.name, self.scorer = name, scorer
        self._overwrite_ents, self._options = overwrite_ents, options
        self._rules = rules = [rules] if isinstance(rules, str) else rules
        self._stored: ComponentFiles | bytes = ComponentFiles.from_settings(
            model, rules or (), options["language"]
        )
        self._error_handler = error_handler

    @cached_property
    def tagger(self) -> Tagger:
        """Loaded on first use: `spacy.load` builds a component from the paths in its old config,
        which may be another machine's, and only then tells it where its saved files are."""
        return self._load_tagger()

    @property
    def labels(self) -> tuple[str, ...]:
        """Empty until the model is loaded, since spaCy asks for them before `from_disk`."""
        return self.tagger.labels if "tagger" in vars(self) else ()

    def initialize(self, get_examples: object = None, *, nlp: object = None) -> None:
        self.tagger = self._load_tagger()

    def __call__(self, doc: "Doc") -> "Doc":
        """Raises if it fails. spaCy then calls the error handler."""
        annotate(doc, self.tagger(doc.text).entities, self.name, self._overwrite_ents)
        return doc

    def pipe(self, docs: Iterable["Doc"], *, batch_size: int = BATCH_SIZE) -> Iterator["Doc"]:
        """A document that fails goes to the error handler, and is left out if that returns."""
        tagger = self.tagger

        def tag(batch: Sequence["Doc"]) -> list[TaggedText | AstralError]:
            return tagger.try_to_tag([tagger.read(doc.text) for doc in batch])

        for batch in read_ahead(docs, lambda doc: len(doc.text), batch_size):
            for doc, outcome in zip(batch, isolating_failures(tag, batch), strict=True):
                if isinstance(outcome, Exception):
                    self._error_handler(self.name, self, [doc], outcome)
                else:
                    annotate(doc, outcome.entities, self.name, self._overwrite_ents)
                    yield doc

    def score(self, examples: Iterable["Example"], **options: Any) -> dict[str, Any]:
        """What `nlp.evaluate` reports: `ents_p`, `ents_r`, `ents_f` and `ents_per_type`."""
        return self.scorer(examples, **options) if self.scorer else {}

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler

    def to_disk(self, path: AnyPath, *, exclude: Iterable[str] = ()) -> None:
        with self._files() as files:
            files.save(Path(path))

    def from_disk(self, path: AnyPath, *, exclude: Iterable[str] = ()) -> "AstralComponent":
        self._stored = ComponentFiles.from_folder(Path(path), self._rules)
        self.initialize()
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with self._files() as files:
            return files.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "AstralComponent":
        self._stored = data
        self.initialize()
        return self

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "tagger"}

    def _load_tagger(self) -> Tagger:
        with self._files() as files:
            options = {"rules": list(files.rules.values()), **self._options}
            if not isinstance(files.model, ModelPair) or files.model == locate(AUTO):
                return load(files.model, **options)
            # `auto` opens each archive when a text needs it, and by then a saved pipeline's folder
            # may be gone. So the tagger has copies for as long as it lives.
            copies = TemporaryDirectory(prefix="astral-spacy-")
            tagger = load(copy_pair(files.model, Path(copies.name)), **options)
            weakref.finalize(tagger, copies.cleanup)
            return tagger

    def _files(self) -> AbstractContextManager[ComponentFiles]:
        if isinstance(self._stored, bytes):
            return unpacked_bytes(self._stored, self._rules)
        return nullcontext(self._stored)
