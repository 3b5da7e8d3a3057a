"""What the transformer embedders share: finding the encoder, and running it once a document."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Optional
from weakref import WeakKeyDictionary

import numpy as np
import torch
from allennlp.common.file_utils import cached_path
from allennlp.modules import TokenEmbedder
from torch import Tensor

from astral_allennlp.archive.encoders import ENCODERS_FOLDER, carried_encoders, name_in_index
from astral_allennlp.archive.manifest import stored_manifest
from astral_allennlp.encoders.cache import read_rows
from astral_allennlp.encoders.encoder import DocumentEncoder
from astral_allennlp.encoders.precision import choose_dtype, has_accelerator
from astral_allennlp.encoders.prepacking import prepack_network
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.encoders.windowed import WindowedEncoder
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import warn_once
from astral_allennlp.plugin.data.passage import Passage, Place, with_their_groups
from astral_allennlp.text import casing

_PRECISIONS = "auto", "bfloat16", "float32", "int8"


class DocumentEmbedder(TokenEmbedder):
    """Gives a subclass each sentence's rows of its document's frozen features."""

    #: The digest of the encoder's word embeddings, then that of its vocabulary, a byte each.
    encoder_identity: Tensor

    def __init__(self, encoder: DocumentEncoder, precision: str, restore_case: bool) -> None:
        super().__init__()
        # Not a sub-module: it stays in eval mode, and out of checkpoints.
        self.encoder = encoder
        self.restore_case = restore_case
        identity = encoder.pretrained.identity + encoder.pretrained.vocabulary_identity
        self.register_buffer("encoder_identity", torch.tensor(list(identity)))
        self._features: WeakKeyDictionary[Passage, np.ndarray | Path] = WeakKeyDictionary()
        self.precision, self._dtype_is_chosen = precision, False

    @property
    def on_cpu(self) -> bool:
        return self.encoder_identity.device.type == "cpu"

    def get_output_dim(self) -> int:
        return self.encoder.word_shape[1]

    def use_int8(self) -> None:
        """For tagging, whatever precision the model was trained in."""
        if not self.on_cpu:
            raise AstralError("The precision int8 is for a CPU. Leave it out on another device.")
        self.precision = "int8"
        self._features.clear()

    def prepack(self) -> None:
        """For tagging. Makes a bfloat16 encoder faster on a CPU, at the cost of more memory."""
        if self.on_cpu and self._running_encoder() is self.encoder:
            prepack_network(self.encoder.pretrained.network)

    def _running_encoder(self) -> WindowedEncoder:
        if self.precision == "int8" and self.on_cpu:
            if self.encoder.int8:
                return self.encoder.int8
            warn_once(
                f"int8 is for encoders built like BERT or RoBERTa, and "
                f"{self.encoder.pretrained.name} is not, so it runs in floating point"
            )
        self._follow_device()
        return self.encoder

    def _follow_device(self) -> None:
        """Moves the encoder to the model's device. The first device decides its precision."""
        pretrained, device = self.encoder.pretrained, self.encoder_identity.device
        pretrained.network.to(device)
        if not self._dtype_is_chosen:
            self._dtype_is_chosen = True
            precision = "auto" if self.precision == "int8" else self.precision
            if (dtype := choose_dtype(precision, device)) != pretrained.network.dtype:
                pretrained.cast(dtype)

    def _rows(self, places: Sequence[Place]) -> Tensor:
        """The features of each place in turn, in float32. Shape: (rows, bands, dim)"""
        if new := [place.passage for place in places if place.passage not in self._features]:
            self._encode([p for p in with_their_groups(new) if p not in self._features])
        rows = np.concatenate([self._read(place) for place in places])
        return torch.from_numpy(rows).to(self.encoder_identity.device, torch.float32)

    def _words(self, passage: Passage) -> list[str]:
        """The words as the encoder is given them."""
        return casing.restore_case(passage.sentences) if self.restore_case else passage.words

    def _encode(self, passages: Sequence[Passage]) -> None:
        """Text that will be read again goes to disk. Text that is only being tagged never does."""
        encoder = self._running_encoder()
        if on_disk := [passage for passage in passages if passage.cache_features]:
            paths = encoder.encode_to_cache(list(map(self._words, on_disk)))
            self._features.update(zip(on_disk, paths, strict=True))
        in_memory = [passage for passage in passages if not passage.cache_features]
        encoded = encoder.encode(list(map(self._words, in_memory)))
        self._features.update(zip(in_memory, encoded, strict=True))

    def _read(self, place: Place) -> np.ndarray:
        features = self._features[place.passage]
        if isinstance(features, Path) and not features.exists():  # someone cleared the cache
            self._features.clear()
            self._encode(with_their_groups([place.passage]))
            features = self._features[place.passage]
        if isinstance(features, Path):
            return read_rows(features, self.encoder.word_shape, place.start, place.end)
        return features[place.start : place.end]

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any) -> None:
        key = prefix + "encoder_identity"
        if key in state_dict:
            self._check_identity(bytes(state_dict[key].tolist()))
            state_dict[key] = self.encoder_identity
        super()._load_from_state_dict(state_dict, prefix, *args)

    def _check_identity(self, stored: bytes) -> None:
        pretrained = self.encoder.pretrained
        if not stored.startswith(pretrained.identity):
            difference = "its word embeddings differ"
        # The first release stored no digest of the vocabulary.
        elif stored.removeprefix(pretrained.identity) not in (b"", pretrained.vocabulary_identity):
            difference = "its tokenizer has another vocabulary"
        else:
            return
        raise AstralError(
            f"The encoder {pretrained.name!r} is not the one that these weights were trained "
            f"over: {difference}. `astral info` names the right one."
        )


def open_encoder(
    model_name: str,
    precision: str,
    pretrained_file: Optional[str],
    run: Optional[str],
    layers: Optional[int] = None,
) -> Pretrained:
    """Loads `model_name` as the archive at hand had it: its own copy, or else its revision.

    That archive is `pretrained_file`, if a run starts from one. Otherwise it is the folder `run`,
    which AllenNLP sets to the unpacked archive when it loads a model.
    """
    if precision not in _PRECISIONS:
        raise AstralError(f"precision must be one of {', '.join(_PRECISIONS)}, not {precision!r}")
    if layers is not None and layers < 1:
        raise AstralError(f"An encoder needs at least 1 layer, not {layers}")
    # Which device the model will be on is not known yet. If it may be a GPU, the weights are not
    # rounded until it is.
    is_undecided = precision == "auto" and has_accelerator()
    first_precision = "float32" if precision == "int8" or is_undecided else precision
    dtype = choose_dtype(first_precision, torch.device("cpu"))

    archive = cached_path(pretrained_file, extract_archive=True) if pretrained_file else run
    if not archive:
        return Pretrained.load(model_name, dtype, layers=layers)
    copies = carried_encoders(Path(archive))
    if copy := copies.get(name_in_index(model_name, copies)):
        if pretrained_file and run:  # the new run's archive carries the encoder too
            source, target = (Path(folder, ENCODERS_FOLDER) for folder in (archive, run))
            shutil.copytree(source, target, dirs_exist_ok=True)
        return Pretrained.load(str(copy), dtype, layers=layers)
    manifest = stored_manifest(Path(archive)) if Path(archive).is_dir() else None
    revision = manifest.revision_of(model_name) if manifest else None
    return Pretrained.load(model_name, dtype, revision, layers)
