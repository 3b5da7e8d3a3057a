"""The spaCy component, `astral`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from astral_allennlp.archive.location import ARCHIVE_NAME
from astral_allennlp.deploy.export import export_model
from astral_allennlp.deploy.spacy_spans import annotate
from astral_allennlp.loading import load
from astral_allennlp.tagging.batching import BATCH_SIZE
from astral_allennlp.tagging.tagger import Tagger

if TYPE_CHECKING:
    from spacy.tokens import Doc


class AstralComponent:
    """Tags `doc.text` as the model's own tokeniser splits it, whatever spaCy's tokens are."""

    def __init__(
        self,
        name: str,
        model: str,
        device: str,
        threshold: float,
        overwrite_ents: bool,
        precision: str = "auto",
    ) -> None:
        self.name = name
        self._model: Path | bytes = Path(model).expanduser().absolute()
        self._overwrite_ents = overwrite_ents
        self._open = partial(load, device=device, threshold=threshold, precision=precision)

    @cached_property
    def tagger(self) -> Tagger:
        """Loaded on first use: `spacy.load` builds a component from the path in its old config,
        which may be another machine's, and only then tells it where its saved model is."""
        return self._load()

    @property
    def labels(self) -> tuple[str, ...]:
        """Empty until the model is loaded, since spaCy asks for them before `from_disk`."""
        return self.tagger.labels if "tagger" in vars(self) else ()

    def initialize(self, get_examples: object = None, *, nlp: object = None) -> None:
        self.tagger = self._load()

    def __call__(self, doc: "Doc") -> "Doc":
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable["Doc"], *, batch_size: int = BATCH_SIZE) -> Iterator["Doc"]:
        ahead, behind = tee(docs)
        results = self.tagger.pipe((doc.text for doc in ahead), batch_size)
        for result, doc in zip(results, behind, strict=True):
            annotate(doc, result.entities, self.name, self._overwrite_ents)
            yield doc

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        """Saves the model with its encoder, so that the folder works anywhere."""
        target = Path(path, ARCHIVE_NAME)
        with self._model_path() as model:
            if not (target.exists() and model.exists() and target.samefile(model)):
                export_model(model, target)

    def from_disk(
        self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()
    ) -> "AstralComponent":
        return self._replace_model(Path(path, ARCHIVE_NAME).absolute())

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, ARCHIVE_NAME).read_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "AstralComponent":
        return self._replace_model(data)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "tagger"}

    def _replace_model(self, model: Path | bytes) -> "AstralComponent":
        self._model = model
        self.tagger = self._load()
        return self

    def _load(self) -> Tagger:
        with self._model_path() as path:
            return self._open(path)

    @contextmanager
    def _model_path(self) -> Iterator[Path]:
        if isinstance(self._model, Path):
            yield self._model
            return
        with TemporaryDirectory() as folder:
            Path(folder, ARCHIVE_NAME).write_bytes(self._model)
            yield Path(folder, ARCHIVE_NAME)
