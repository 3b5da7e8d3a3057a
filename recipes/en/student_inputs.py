"""What an English student learns from beside its teacher: Wikipedia's text, and word vectors."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch

from astral_allennlp.core.unit_vectors import with_width
from astral_allennlp.errors import AstralError

WIKIPEDIA_NAME = "wikipedia/articles.jsonl.gz"
_VECTORS_MODEL = "en_core_web_lg"


def read_texts(path: Path) -> list[str]:
    if not path.is_file():
        raise AstralError(f"{path} is missing. It is gzipped JSON Lines, each with a `text`.")
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line)["text"] for line in file]


def sample(texts: Iterable[str], count: int) -> list[str]:
    """The choice goes by a hash of each text, so a larger sample holds a smaller one."""
    return sorted(set(texts), key=lambda text: (zlib.crc32(text.encode()), text))[:count]


def wikipedia_paragraphs(corpora: Path, count: int) -> list[str]:
    """A teacher's time is best spent on names, so a quarter of each one's words have a capital."""

    def is_rich_in_names(paragraph: str) -> bool:
        words = paragraph.split()
        return 20 <= len(words) <= 200 and 4 * sum(w[0].isupper() for w in words) >= len(words)

    articles = read_texts(corpora / WIKIPEDIA_NAME)
    paragraphs = (line.strip() for article in articles for line in article.split("\n"))
    return sample(filter(is_rich_in_names, paragraphs), count)


def write_vectors(path: Path, dim: int, keep: Callable[[str], bool]) -> None:
    """Those of spaCy's large model, in its own order, as text with `dim` principal components."""
    import spacy

    if not spacy.util.is_package(_VECTORS_MODEL):
        raise AstralError(
            f"The word vectors are missing: python -m spacy download {_VECTORS_MODEL}"
        )
    vocab = spacy.load(_VECTORS_MODEL, exclude=["tok2vec", "tagger", "parser", "ner"]).vocab
    every = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    # A student reads `PERU` as `Peru` if it has no vector of its own.
    spare = {word for word in every if len(word) > 1 and word.isupper() and word.title() in every}
    rows = {word: row for word, row in every.items() if keep(word) and word not in spare}
    vectors = with_width(torch.from_numpy(vocab.vectors.data[list(rows.values())]), dim).numpy()
    integers = np.rint(20 * vectors / vectors.std(0)).astype(int)  # which are quick to read
    with path.open("w", encoding="utf-8") as file:
        for word, vector in zip(rows, integers, strict=True):
            file.write(f"{word} {' '.join(map(str, vector.tolist()))}\n")
