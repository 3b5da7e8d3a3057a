"""Counts the words and the entities of documents."""

from collections import Counter
from collections.abc import Iterable

from astral_allennlp.text.document import Document, Sentence


def sentences_in(documents: Iterable[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document.sentences]


def count_words(documents: Iterable[Document]) -> int:
    return sum(len(sentence.words) for sentence in sentences_in(documents))


def count_types(documents: Iterable[Document]) -> Counter[str]:
    """How many entities there are of each type, nested ones included."""
    return Counter(span.label for each in sentences_in(documents) for span in each.all_spans)
