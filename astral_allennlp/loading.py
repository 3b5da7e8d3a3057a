"""`load`: finds a stored model, reads its manifest and builds the backend that it names."""

import pickle
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.manifest import ALLENNLP_BACKEND, Manifest, stored_manifest
from astral_allennlp.archive.student import ONNX_BACKEND
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath
from astral_allennlp.plugin.opening import open_backend
from astral_allennlp.tagging.backend import Backend, check_precision
from astral_allennlp.tagging.onnx.backend import OnnxBackend
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.tagger import Tagger

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    import torch


def load(
    path: AnyPath,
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
) -> "StoredTagger":
    """Loads a shipped model by its name, a `model.tar.gz`, or a run's folder.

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

    >>> hide = load("en", types=["PER", "EMAIL"], rules="contacts", redact=True)
    >>> hide("Ask Ana Silva in Lima, at ana@example.org.").text
    'Ask [PER] in Lima, at [EMAIL].'
    """
    return StoredTagger(
        find_model(path),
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
    )


class StoredTagger(Tagger):
    """A `Tagger` that knows where its model is stored, so it can be pickled for other processes."""

    def __init__(self, path: Path, device: "str | torch.device", **options: Any) -> None:
        precision = options.pop("precision", "auto")
        checked = TaggingOptions.from_keywords(**options)
        manifest = stored_manifest(Path(path))
        super().__init__(choose_backend(Path(path), manifest, device, precision), checked, manifest)
        self.path = path
        # With the id, a worker never mistakes a model that was retrained in place for the old one.
        self._arguments = pickle.dumps(
            (uuid4(), path, device, {"precision": precision, **vars(checked)})
        )

    def __repr__(self) -> str:
        return f"<Tagger of {', '.join(self.labels)} from {self.path}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_once, (self._arguments,)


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


@lru_cache(maxsize=4)
def _load_once(arguments: bytes) -> StoredTagger:
    """A process pool unpickles its function anew for each task."""
    _, path, device, options = pickle.loads(arguments)
    return StoredTagger(path, device, **options)
