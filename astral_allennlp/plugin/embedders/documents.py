"""What the transformer embedders share: finding the encoder, and running it once a document."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Optional
from weakref import WeakKeyDictionary

import torch
from allennlp.common import Tqdm
from allennlp.common.file_utils import cached_path
from allennlp.modules import TokenEmbedder
from torch import Tensor

from astral_allennlp.archive.encoders import ENCODERS_FOLDER, carried_encoders, name_in_index
from astral_allennlp.cache import cache_folder
from astral_allennlp.core.features.cache import FeatureCache
from astral_allennlp.core.features.encoder import DocumentEncoder
from astral_allennlp.core.features.int8 import quantise
from astral_allennlp.core.features.pretrained import Pretrained
from astral_allennlp.core.precision import choose_dtype
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.passage import Passage, Place, with_their_groups
from astral_allennlp.text import casing

_PRECISIONS = "auto", "bfloat16", "float32", "int8"


class DocumentEmbedder(TokenEmbedder):
    """Gives a subclass each sentence's rows of its document's frozen features."""

    encoder_identity: Tensor

    def __init__(self, encoder: DocumentEncoder, precision: str, restore_case: bool) -> None:
        super().__init__()
        # Not a sub-module: it stays in eval mode, and out of checkpoints.
        self.encoder = encoder
        self.restore_case = restore_case
        self.register_buffer("encoder_identity", torch.tensor(list(encoder.pretrained.identity)))
        self._features: WeakKeyDictionary[Passage, Tensor | Path] = WeakKeyDictionary()
        self._caching, self._int8 = True, precision == "int8"
        if self._int8:
            self._cache = self._open_cache(b"int8")  # keyed by the weights before they are rounded
            quantise(encoder.pretrained)

    @property
    def on_cpu(self) -> bool:
        return self.encoder_identity.device.type == "cpu"

    def get_output_dim(self) -> int:
        return self.encoder.word_shape[1]

    def use_int8(self) -> None:
        """For tagging. From here on, no features are read from the cache or written to it."""
        if self._int8:
            return
        if not self.on_cpu:
            raise AstralError("The precision int8 is for a CPU. Leave it out on another device.")
        quantise(self.encoder.pretrained)
        self._features.clear()
        self._caching, self._int8 = False, True

    def _rows(self, places: Sequence[Place]) -> Tensor:
        """Those of one place after another, in float32. Shape: (rows, bands, dim)"""
        if new := [place.passage for place in places if place.passage not in self._features]:
            self._encode([p for p in with_their_groups(new) if p not in self._features])
        with torch.autocast("cpu", enabled=False):  # it cannot join float16 tensors
            rows = torch.cat([self._read(place) for place in places])
        return rows.to(self.encoder_identity.device, torch.float32)

    def _words(self, passage: Passage) -> list[str]:
        return casing.restore_case(passage.sentences) if self.restore_case else passage.words

    @cached_property
    def _cache(self) -> FeatureCache:
        return self._open_cache()

    def _open_cache(self, variant: bytes = b"") -> FeatureCache:
        settings = self.encoder.settings + variant
        return FeatureCache(cache_folder() / "features", settings, self.encoder.word_shape)

    def _encode(self, passages: Sequence[Passage]) -> None:
        """Training corpora go to disk. Text that is only being tagged never does."""
        words = {passage: self._words(passage) for passage in passages}
        paths = {p: self._cache.path(words[p]) for p in passages if p.lasting and self._caching}
        if not self._int8:
            self.encoder.pretrained.network.to(self.encoder_identity.device)
        if paths:
            self._fill_cache({path: words[passage] for passage, path in paths.items()})
        self._features.update(paths)
        passing = [passage for passage in passages if passage not in paths]
        encoded = self.encoder.encode([words[passage] for passage in passing], lambda _: None)
        self._features.update(zip(passing, encoded, strict=True))

    def _fill_cache(self, documents: dict[Path, list[str]]) -> None:
        # Progress comes in fractions, which round.
        total = sum(len(words) for path, words in documents.items() if not path.exists()) + 0.5
        options = {"unit": " words", "unit_scale": True, "disable": total < 1}
        with Tqdm.tqdm(desc="encoding", total=total, **options) as bar:
            for lot in self._cache.claim(documents):
                encoded = self.encoder.encode([documents[path] for path in lot], bar.update)
                for path, features in zip(lot, encoded, strict=True):
                    self._cache.write(path, features)

    def _read(self, place: Place) -> Tensor:
        features = self._features[place.passage]
        if isinstance(features, Tensor):
            return features[place.start : place.end]
        if not features.exists():  # the cache was cleared under us
            self._features.clear()
            self._encode(with_their_groups([place.passage]))
        return self._cache.read(features, place.start, place.end)

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any) -> None:
        pretrained = self.encoder.pretrained
        stored = state_dict.get(prefix + "encoder_identity")
        if stored is not None and bytes(stored.tolist()) != pretrained.identity:
            raise AstralError(
                f"The encoder {pretrained.name!r} is not the one that these weights were trained "
                "over. The archive's config.json names that one."
            )
        super()._load_from_state_dict(state_dict, prefix, *args)


def open_encoder(
    model_name: str, precision: str, pretrained_file: Optional[str], run: Optional[str]
) -> Pretrained:
    """An exported archive's own copy of `model_name` is used, be it the archive that is being
    loaded or `pretrained_file`, the one that `run` starts from. That run gets the copy too."""
    if precision not in _PRECISIONS:
        raise AstralError(f"precision must be one of {', '.join(_PRECISIONS)}, not {precision!r}")
    home = cached_path(pretrained_file, extract_archive=True) if pretrained_file else None
    copies = carried_encoders(Path(folder)) if (folder := home or run) else {}
    copy = copies.get(name_in_index(model_name, copies))
    source = str(copy or model_name)
    if home and run and copy:
        shutil.copytree(Path(home, ENCODERS_FOLDER), Path(run, ENCODERS_FOLDER), dirs_exist_ok=True)
    dtype = choose_dtype("float32" if precision == "int8" else precision, torch.device("cpu"))
    return Pretrained.load(source, dtype)
