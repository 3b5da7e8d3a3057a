"""Makes a student's lexicon from an encoder and a file of word vectors, or finds the stored one."""

from pathlib import Path
from typing import Optional

import numpy as np
import torch
from torch import Tensor

from astral_allennlp.archive.reading import read_members
from astral_allennlp.archive.student import LEXICON_NAME
from astral_allennlp.core.unit_vectors import with_width
from astral_allennlp.core.word_vectors import read_word_vectors
from astral_allennlp.messages import log
from astral_allennlp.plugin.embedders.documents import open_encoder
from astral_allennlp.tagging.onnx.lexicon import TABLE_SPREAD, Lexicon, hash_words

_NO_TABLE = np.zeros((0, 0), np.int8)


def stored_lexicon(model: Optional[str]) -> Optional[Lexicon]:
    """The lexicon in an archive or a run's folder, if there is one."""
    content = read_members(Path(model), [LEXICON_NAME]).get(LEXICON_NAME) if model else None
    return Lexicon.from_bytes(content) if content else None


def build_lexicon(
    encoder: Optional[str],
    teacher: Optional[str],
    piece_dim: int,
    vectors_file: Optional[str],
    vector_dim: int,
    most_words: int,
) -> Lexicon:
    """`teacher` is an archive that may carry the encoder, or name its revision."""
    tokenizer_json, piece_vectors = "", _NO_TABLE
    if encoder:
        pretrained = open_encoder(encoder, "float32", teacher, run=None)
        tokenizer_json = pretrained.tokenizer.backend_tokenizer.to_str()
        piece_vectors = _to_table(pretrained.network.get_input_embeddings().weight, piece_dim)
    word_vectors, hashes = _NO_TABLE, hash_words([])
    if vectors_file:
        found = read_word_vectors(Path(vectors_file).expanduser(), most_words)
        # Of two words with the same hash, the commoner one keeps its vector.
        hashes, rows = np.unique(hash_words(found), return_index=True)
        word_vectors = _to_table(torch.from_numpy(np.stack(list(found.values()))), vector_dim)[rows]
        log.info(f"{vectors_file}: using {len(rows):,} vectors (most_words is {most_words:,})")
    return Lexicon(tokenizer_json, piece_vectors, word_vectors, hashes.astype(np.uint32))


def _to_table(vectors: Tensor, dim: int) -> np.ndarray:
    """At most `dim` principal components, each scaled to the same spread and rounded to int8."""
    rows = with_width(vectors, min(dim, vectors.size(1)))
    standard = (rows - rows.mean(0)) / rows.std(0, unbiased=False).clamp(min=1e-6)
    return (standard * TABLE_SPREAD).round().clamp(-127, 127).to(torch.int8).numpy()
