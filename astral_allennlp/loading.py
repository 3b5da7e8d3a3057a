"""`load`: finds a stored model, reads its manifest and builds the backend that it names."""

import pickle
from dataclasses import replace
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from astral_allennlp.archive.location import (
    DEFAULT_MODEL,
    ENGLISH_MODEL,
    MULTILINGUAL_MODEL,
    Location,
    ModelPair,
    find_model,
    locate,
    paths_of,
)
from astral_allennlp.archive.manifest import (
    ALLENNLP_BACKEND,
    Manifest,
    read_manifest,
    stored_manifest,
)
from astral_allennlp.archive.reading import read_members
from astral_allennlp.archive.student import AFFIXES_NAME, ONNX_BACKEND
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath
from astral_allennlp.plugin.opening import open_backend
from astral_allennlp.tagging.backend import Backend, check_precision
from astral_allennlp.tagging.languages.routing import LazyModel, RoutingBackend
from astral_allennlp.tagging.onnx.backend import OnnxBackend
from astral_allennlp.tagging.options import TaggingOptions, names_english
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.affixes import AffixRules

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    import torch


def load(
    path: AnyPath | ModelPair = DEFAULT_MODEL,
    *,
    device: "str | torch.device" = "cpu",
    threshold: "float | Mapping[str, float] | None" = None,
    n_best: int = 0,
    probabilities: bool = False,
    precision: str = "auto",
    types: "Sequence[str] | None" = None,
    rules: "AnyPath | Sequence[AnyPath]" = (),
    redact: bool = False,
    number_people: bool = False,
    keep: "str | Sequence[str]" = (),
    line_breaks: str | None = None,
    language: str | None = None,
) -> "StoredTagger":
    """Loads a shipped model by its name, a `model.tar.gz`, or a run's folder.

    `auto` gives English to `en` and all else to `multi`, and loads each when a text needs it.

    Args:
        device: A torch device, such as `cuda`.
        threshold: Entities that score under this are left out. `{"PER": 0.9}` sets it by type.
            It replaces the thresholds that `astral calibrate` stored, so 0 gives every entity.
        n_best: Adds that many whole taggings to each result.
        probabilities: Adds each word's probability of each type.
        precision: `int8` makes a transformer faster on a CPU, and slightly less exact. A model
            that runs on ONNX Runtime uses it in any case.
        types: Reports only these types.
        rules: Files of phrases and regexes, `TYPE=FILE` for a list, `personal` or `contacts`.
        redact: Replaces each entity by its type in brackets, in every field of a record.
        number_people: Gives each redacted person a number.
        keep: The fields that redacting leaves as they are.
        line_breaks: `split` ends a sentence at every line break, and `join` only at a blank line.
        language: A code such as `de`. It says what the language is, so that `auto` detects
            nothing, and a model of English refuses nothing.

    >>> hide = load("en", types=["PER", "EMAIL"], rules="contacts", redact=True)
    >>> hide("Ask Ana Silva in Lima, at ana@example.org.").text
    'Ask [PER] in Lima, at [EMAIL].'
    """
    return StoredTagger(
        locate(path),
        device,
        threshold=threshold,
        n_best=n_best,
        probabilities=probabilities,
        precision=precision,
        types=types,
        rules=rules,
        redact=redact,
        number_people=number_people,
        keep=keep,
        line_breaks=line_breaks,
        language=language,
    )


class StoredTagger(Tagger):
    """A `Tagger` that knows where its model is stored, so it can be pickled for other processes."""

    def __init__(self, path: Location, device: "str | torch.device", **options: Any) -> None:
        precision = options.pop("precision", "auto")
        checked = TaggingOptions.from_keywords(**options)
        self.location = path = for_language(path, checked.language)
        #: The archive or the folder. For `auto`, that of its model for English.
        self.path = paths_of(path)[0]
        if isinstance(path, ModelPair):
            english = _lazy_model(ENGLISH_MODEL, path.english, device, precision)
            other = _lazy_model(MULTILINGUAL_MODEL, path.other, device, precision)
            super().__init__(RoutingBackend(english, other, every_name=checked.redact), checked)
        else:
            manifest = stored_manifest(path)
            super().__init__(choose_backend(path, manifest, device, precision), checked, manifest)
        # With the id, a worker never mistakes a model that was retrained in place for the old one.
        self._arguments = pickle.dumps(
            (uuid4(), path, device, {"precision": precision, **vars(checked)})
        )

    def __repr__(self) -> str:
        return f"<Tagger of {', '.join(self.labels)} from {self.location}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_once, (self._arguments,)


def for_language(location: Location, language: str | None) -> Location:
    """Once the language is known, only one of a pair of models is needed."""
    if not isinstance(location, ModelPair) or language is None:
        return location
    return location.english if names_english(language) else location.other


def needs_torch(manifest: Manifest | None, device: "str | torch.device") -> bool:
    """ONNX Runtime is for a CPU. A model that runs there has a torch form too, for a GPU."""
    return not (manifest and manifest.backend == ONNX_BACKEND and str(device) == "cpu")


def choose_backend(
    path: Path, manifest: Manifest | None, device: "str | torch.device", precision: str
) -> Backend:
    check_precision(precision)
    if manifest and manifest.backend not in (ALLENNLP_BACKEND, ONNX_BACKEND):
        raise AstralError(
            f"{path} needs the backend {manifest.backend!r}. Upgrade astral_allennlp."
        )
    if manifest and not needs_torch(manifest, device):
        return OnnxBackend.open(path, manifest)
    if not find_spec("torch"):
        raise AstralError(
            f"{path} needs torch, which is not installed. What runs without it, on a CPU, is "
            "a shipped model, a distilled one, or one trained with the config `small`."
        )
    return open_backend(path, device, precision)


def _lazy_model(name: str, path: Path, device: "str | torch.device", precision: str) -> LazyModel:
    check_precision(precision)
    manifest = read_manifest(find_model(path))
    tokeniser = manifest.tokeniser
    if manifest.backend == ONNX_BACKEND:  # it carries its rules for words, to do without spaCy
        for stored in read_members(path, [AFFIXES_NAME]).values():
            tokeniser = replace(tokeniser, affixes=AffixRules.from_json(stored))
    open = partial(choose_backend, path, manifest, device, precision)
    return LazyModel(name, manifest, tokeniser, open)


@lru_cache(maxsize=4)
def _load_once(arguments: bytes) -> StoredTagger:
    """A process pool unpickles its function anew for each task."""
    _, path, device, options = pickle.loads(arguments)
    return StoredTagger(path, device, **options)
