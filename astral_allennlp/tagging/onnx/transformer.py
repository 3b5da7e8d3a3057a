"""A network over a frozen transformer: the encoder in int8, then the layers that were trained."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from more_itertools import constrained_batches

from astral_allennlp.archive import student
from astral_allennlp.archive.config import CONFIG_NAME, encoder_names, parse_config
from astral_allennlp.archive.encoders import CONVERTED_FOLDER
from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.encoders.cache import read_rows
from astral_allennlp.encoders.int8.conversion import FILE_NAMES, convert_by_name
from astral_allennlp.encoders.int8.encoder import Int8Encoder
from astral_allennlp.encoders.spelling import restore_spacing, safe_words
from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.graphs.running import Graph
from astral_allennlp.text.casing import casing_bits, restore_case
from astral_allennlp.text.document import Document

#: Raise this when a setting, or an input of the head's graph, changes its meaning.
_FORMAT_VERSION = 1


@dataclass(frozen=True)
class EncoderSettings:
    """How the model's `astral_transformer` read its encoder in training."""

    #: As `Int8Encoder.identity`.
    identity: str
    layers: int
    bands: int
    window: int
    overlap: int
    restore_case: bool
    restore_spacing: bool = False

    def to_json(self) -> str:
        return json.dumps({"format_version": _FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, content: bytes) -> "EncoderSettings":
        stored = json.loads(content)
        check_version("The encoder's settings", stored.pop("format_version"), _FORMAT_VERSION)
        return cls(**stored)

    def convert(self, model_name: str, manifest: Manifest) -> Path:
        revision = manifest.revision_of(model_name)
        return convert_by_name(model_name, revision, self.layers, self.bands)


class TransformerNetwork:
    MEMBERS = CONFIG_NAME, student.HEAD_GRAPH_NAME, student.ENCODER_SETTINGS_NAME
    #: The converted encoder, which only an exported archive has.
    CARRIED = {name: f"{CONVERTED_FOLDER}/{name}" for name in FILE_NAMES}

    def __init__(self, members: dict[str, bytes], manifest: Manifest) -> None:
        settings = EncoderSettings.from_json(members.pop(student.ENCODER_SETTINGS_NAME))
        self._head = Graph(members.pop(student.HEAD_GRAPH_NAME))
        self._settings = settings
        (model_name,) = encoder_names(parse_config(members.pop(CONFIG_NAME)))
        windows = settings.window, settings.overlap
        if members.keys() & self.CARRIED.values():
            files = {name: members.pop(member) for name, member in self.CARRIED.items()}
            self._encoder = Int8Encoder(files, *windows)
        else:
            self._encoder = Int8Encoder.open(settings.convert(model_name, manifest), *windows)
        if self._encoder.identity != settings.identity:
            raise AstralError(
                f"The encoder {model_name!r} is not the one that these weights were trained over: "
                "its word embeddings or its vocabulary differ. `astral info` names the right one."
            )

    def emissions(
        self, documents: Sequence[Document], max_words: int
    ) -> Iterator[tuple[np.ndarray, list[int]]]:
        for batch in constrained_batches(self._each_sentence(documents), max_words, strict=False):
            yield np.concatenate(batch), list(map(len, batch))

    def _each_sentence(self, documents: Sequence[Document]) -> Iterator[np.ndarray]:
        """The head runs on one sentence at a time, so it needs no padding. Shape: (words, tags)"""
        texts = [[safe_words(each.words) for each in document.sentences] for document in documents]
        words = list(map(self._words, texts, documents))
        cached = [document.cache_features for document in documents]
        for text, features in zip(texts, self._features(words, cached), strict=True):
            end = 0
            for sentence in text:
                start, end = end, end + len(sentence)
                casing = np.fromiter(map(casing_bits, sentence), np.int64)
                yield self._head(features=features[start:end], casing=casing)

    def _words(self, text: list[list[str]], document: Document) -> list[str]:
        """The words as the encoder is given them."""
        words = restore_case(text) if self._settings.restore_case else [*chain(*text)]
        if self._settings.restore_spacing:
            return restore_spacing(words, text, (each.offsets for each in document.sentences))
        return words

    def _features(self, documents: list[list[str]], cached: list[bool]) -> Iterator[np.ndarray]:
        """Text that will be read again goes to disk. Text that is only being tagged never does."""
        encoder, pairs = self._encoder, list(zip(documents, cached, strict=True))
        on_disk = [words for words, is_cached in pairs if is_cached]
        paths = iter(encoder.encode_to_cache(on_disk) if on_disk else ())
        in_memory = encoder.encode([words for words, is_cached in pairs if not is_cached])
        for words, is_cached in pairs:
            if is_cached:
                yield read_rows(next(paths), encoder.word_shape, 0, len(words))
            else:
                yield next(in_memory)
