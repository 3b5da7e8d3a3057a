from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, List, Optional
from weakref import WeakKeyDictionary

import numpy as np
import torch
from allennlp.common.file_utils import cached_path
from allennlp.modules import TokenEmbedder
from more_itertools import chunked, constrained_batches, flatten, split_into
from torch import Tensor

from astral_allennlp.archive.student import LEXICON_NAME
from astral_allennlp.core.student.network import ContextNetwork, WordNetwork
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write
from astral_allennlp.messages import log
from astral_allennlp.plugin.data.passage import Passage, locate, pad_words
from astral_allennlp.plugin.embedders.student_lexicon import build_lexicon, stored_lexicon
from astral_allennlp.tagging.onnx.lexicon import HASHED_FEATURES, TABLE_SPREAD, WordFeatures
from astral_allennlp.tagging.onnx.sections import lay_out, split_into_sections

# When tagging, the network reads about this many words at a time, however long a document is.
_WORDS_AT_A_TIME = 4000

#: The words of each of its sentences.
_Section = Sequence[Sequence[str]]


@TokenEmbedder.register("astral_student")
class StudentEmbedder(TokenEmbedder):
    """Registered as `astral_student`: a small network's view of a word in its document.

    Its frozen vectors are found once, and then kept in the run's folder and in its archive.

    Args:
        pieces_from: An encoder, whose tokenizer and input embeddings it takes. None of it is run.
        piece_dim: The number of principal components of those embeddings that are kept.
        vectors_file: A text file of further word vectors. The first `most_words` are kept, each
            with `vector_dim` components.
        stages: The dilations of its convolutions, by stage. See `ContextNetwork`.
        pretrained_file: An archive. That of a student gives its own frozen vectors. That of any
            other model says where its encoder is.
    """

    def __init__(
        self,
        pieces_from: Optional[str] = None,
        piece_dim: int = 128,
        vectors_file: Optional[str] = None,
        vector_dim: int = 64,
        most_words: int = 200_000,
        hash_buckets: int = 16384,
        hash_dim: int = 32,
        word_hidden_dim: int = 192,
        dim: int = 96,
        stages: Optional[List[List[int]]] = None,
        word_dropout: float = 0.0,
        dropout: float = 0.0,
        pretrained_file: Optional[str] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        stages = stages or [[1, 2], [4, 1]]
        sizes = piece_dim, vector_dim, most_words, hash_buckets, hash_dim, word_hidden_dim, dim // 4
        if min(*sizes, *flatten(stages)) < 1:
            raise AstralError("A student's sizes and dilations must be at least 1, and `dim` 4.")
        archive = pretrained_file and cached_path(pretrained_file)
        if not (lexicon := stored_lexicon(serialization_dir)):
            if not (lexicon := stored_lexicon(archive)):
                lexicon = build_lexicon(
                    pieces_from, archive, piece_dim, vectors_file, vector_dim, most_words
                )
            elif vectors_file:
                log.warning(f"{archive} has its own vectors, so {vectors_file} is unused")
            if serialization_dir:
                with atomic_write(Path(serialization_dir, LEXICON_NAME)) as temporary:
                    temporary.write_bytes(lexicon.to_bytes())
        self.lexicon, self.word_dropout, self.dropout = lexicon, word_dropout, dropout
        self.words = WordNetwork(
            lexicon.width,
            TABLE_SPREAD,
            HASHED_FEATURES,
            hash_buckets,
            hash_dim,
            word_hidden_dim,
            dim,
        )
        self.context = ContextNetwork(dim, stages)
        self._training_words: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        # Outside training, a document's sentences come in different batches, and it is read once.
        self._states: WeakKeyDictionary[Passage, Tensor] = WeakKeyDictionary()

    def get_output_dim(self) -> int:
        return self.words.output.out_features

    def forward(self, passages: Tensor, sentences: Tensor) -> Tensor:
        places = locate(passages, sentences)
        states = {} if self.training or torch.is_grad_enabled() else self._states
        if new := list(dict.fromkeys(p.passage for p in places if p.passage not in states)):
            parts = constrained_batches(
                flatten(map(_sections, new)), _WORDS_AT_A_TIME, get_len=_size, strict=False
            )
            rows = torch.cat(list(map(self._read, parts)))
            states.update(zip(new, rows.split([each.starts[-1] for each in new]), strict=True))
        return pad_words(torch.cat([states[p.passage][p.start : p.end] for p in places]), passages)

    def hashed_rows(self, words: Iterable[str]) -> dict[str, list[int]]:
        """The rows of the hashed table that each word reads."""
        rows: dict[str, list[int]] = {}
        buckets = self.words.hashed.num_embeddings
        for part in chunked(words, _WORDS_AT_A_TIME):
            rows.update(
                zip(part, (self.lexicon.describe(part).hashes % buckets).tolist(), strict=True)
            )
        return rows

    def train(self, mode: bool = True) -> "StudentEmbedder":
        self._states.clear()
        return super().train(mode)

    def _load_from_state_dict(self, *args: Any) -> None:
        self._states.clear()
        super()._load_from_state_dict(*args)

    def _read(self, sections: Sequence[_Section]) -> Tensor:
        """Shape: (words in the sections, dim)"""
        numbers: dict[str, int] = {}
        order = [numbers.setdefault(word, len(numbers)) for word in flatten(flatten(sections))]
        features = self._describe(list(numbers))
        layout = lay_out([list(map(len, section)) for section in sections], features.keys[order])
        dense, hashes, rows, *groups = (
            torch.as_tensor(each, device=self.context.edges.device)
            for each in (*features, order, *layout)
        )
        vectors = self.words(dense, hashes, self.word_dropout * self.training)
        return self.context(vectors.index_select(0, rows), groups, self.dropout * self.training)

    def _describe(self, words: list[str]) -> WordFeatures:
        if not self.training:
            return self.lexicon.describe(words)
        known = self._training_words
        if new := [word for word in words if word not in known]:
            known.update(zip(new, zip(*self.lexicon.describe(new), strict=True), strict=True))
        return WordFeatures(*map(np.array, zip(*map(known.get, words), strict=True)))


def _sections(passage: Passage) -> Iterator[_Section]:
    sections = split_into_sections(map(len, passage.sentences))
    return split_into(passage.sentences, map(len, sections))


def _size(section: _Section) -> int:
    return sum(map(len, section))
