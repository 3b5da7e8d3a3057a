"""Bounds how much text is held in memory, and how much is in the network, at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from more_itertools import constrained_batches

from astral_allennlp.corpus.counting import count_words
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import progress
from astral_allennlp.sources.records import TextColumns
from astral_allennlp.text.document import Document

Item = TypeVar("Item")
Result = TypeVar("Result")

#: How many records are read ahead, unless the caller says otherwise.
BATCH_SIZE = 1000
#: A batch is also full at this many characters, counting every field. That is about 10,000 words.
BATCH_CHARACTERS = 60_000
#: How many words are in the network at once. A longer document goes through in chunks.
CHUNK_WORDS = 10_000


def read_ahead(
    items: Iterable[Item],
    characters: Callable[[Item], int],
    batch_size: int = BATCH_SIZE,
    max_characters: int = BATCH_CHARACTERS,
) -> Iterator[list[Item]]:
    """Groups a stream into batches. A full batch is yielded before the next item is asked for,
    so a program that waits for each answer before it sends more is never kept waiting."""
    batch: list[Item] = []
    size = 0
    try:
        for item in items:
            batch.append(item)
            size += characters(item)
            if len(batch) >= batch_size or size >= max_characters:
                yield batch
                batch, size = [], 0
    except AstralError:
        yield batch  # so that everything before the bad item has its result
        raise
    if batch:
        yield batch


def characters_in(record: Document | TextColumns) -> int:
    """Roughly the memory that a record takes, with the fields that pass through beside it."""
    in_text = len(record.text) if isinstance(record, Document) else 0
    return in_text + sum(len(str(value)) for value in record.fields.values())


def predict_all(
    predict: Callable[[Sequence[Document]], list[Result]], documents: Sequence[Document]
) -> Iterator[Result]:
    """Calls `predict` on a batch at a time, and shows progress."""
    with progress("tagging", "words", total=count_words(documents)) as bar:
        for batch in read_ahead(documents, characters_in):
            yield from predict(batch)
            bar.update(count_words(batch))


def isolating_failures(
    work: Callable[[Sequence[Item]], Sequence[Result]], batch: Sequence[Item]
) -> Sequence[Result | Exception]:
    """`work(batch)`. If that raises, as when memory runs out, each item is tried again alone."""
    try:
        return work(batch)
    except Exception as error:
        if len(batch) == 1:
            return [error]
    return [isolating_failures(work, [item])[0] for item in batch]


def network_batches(documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
    """The same sentences in the same order, at most `CHUNK_WORDS` words at a time.

    A long document is cut at the same sentences whatever it is batched with, so that no text
    affects another's result.
    """
    return in_batches(chain.from_iterable(map(_chunks, documents)), CHUNK_WORDS)


def in_batches(documents: Iterable[Document], words: int) -> Iterator[Sequence[Document]]:
    """At most this many words at a time. A longer document has a batch to itself."""
    return constrained_batches(documents, words, get_len=lambda d: count_words([d]), strict=False)


def _chunks(document: Document) -> Iterable[Document]:
    if 0 < count_words([document]) <= CHUNK_WORDS:
        return [document]
    parts = constrained_batches(
        document.sentences, CHUNK_WORDS, get_len=lambda each: len(each.words), strict=False
    )
    return (replace(document, sentences=sentences) for sentences in parts)
