"""Cuts documents into passages, holds some documents out, and writes passages for training."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from more_itertools import constrained_batches

from astral_allennlp.corpus.schemes import write_tags
from astral_allennlp.text.document import Sentence

#: Nearly every English passage of this length fits one window, so no word is encoded twice.
MAX_PASSAGE_WORDS = 320
#: For each held-out split, its share of a corpus's words and a cap on them.
_HELD_OUT = {"test": (0.10, 6000), "dev": (0.05, 4000)}

#: Sentences that the encoder reads together.
Passage = tuple[Sentence, ...]
#: The passages of `train`, `dev` and `test`.
Splits = Mapping[str, Sequence[Passage]]


def passages(sentences: Iterable[Sentence]) -> Iterator[Passage]:
    """A document in runs of whole sentences."""
    return constrained_batches(
        (sentence for sentence in sentences if sentence.words),
        MAX_PASSAGE_WORDS,
        get_len=lambda sentence: len(sentence.words),
        strict=False,
    )


def split(documents: Sequence[Sequence[Passage]]) -> Splits:
    """A document's passages all go to one split."""
    remaining = random.Random(0).sample(documents, len(documents))
    total = sum(map(_length, documents))
    splits = {}
    for name, (share, cap) in _HELD_OUT.items():
        held_out: list[Passage] = []
        while _length(held_out) < min(share * total, cap):
            held_out += remaining.pop()
        splits[name] = held_out
    return {"train": [passage for document in remaining for passage in document], **splits}


def _length(passages: Sequence[Passage]) -> int:
    return sum(len(sentence.words) for passage in passages for sentence in passage)


def write_passages(labelled: Iterable[Passage], path: Path) -> None:
    """As columns, with each passage a document."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for passage in labelled:
            file.write("-DOCSTART-\tO\n\n")
            for sentence in passage:
                # Unlike BIO, BIOES says where an entity ends even beside an unknown word.
                rows = zip(sentence.words, write_tags(sentence, "BIOES"), strict=True)
                file.write("".join(f"{word}\t{tag}\n" for word, tag in rows) + "\n")
