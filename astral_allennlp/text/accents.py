"""`é` is one character, or `e` and an accent, as macOS and many PDFs write it. Both read alike."""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate
from unicodedata import is_normalized, normalize

from astral_allennlp.text.document import Document, Sentence


def composed(text: str) -> str:
    return normalize("NFC", text)


def with_composed_words(document: Document) -> Document:
    """Gives `plain_words` to each sentence that has a decomposed accent."""
    if is_normalized("NFC", document.text):
        return document
    sentences = (
        replace(each, plain_words=tuple(map(composed, each.plain_words or each.words)))
        for each in document.sentences
    )
    return replace(document, sentences=tuple(sentences))


def as_written(document: Document, text: str) -> Document:
    """A `document` of the composed form of `text`, with its words placed in `text` itself.

    >>> words = as_written(Document.from_words([["Zoë", "left"]]), "Zoe\\u0308 left")
    >>> words.offsets
    [(0, 4), (5, 9)]
    """
    written, read = _decomposed_offsets(text), _decomposed_offsets(document.text)

    def place(sentence: Sentence) -> Sentence:
        extents = ([bisect_left(written, read[at]) for at in each] for each in sentence.offsets)
        plain = sentence.plain_words or sentence.words
        # Composing parts a few letters in two, and the second half then has no place of its own.
        kept = [(a, b, word) for (a, b), word in zip(extents, plain, strict=True) if a < b]
        return Sentence(
            tuple(text[start:end] for start, end, _ in kept),
            offsets=tuple((start, end) for start, end, _ in kept),
            plain_words=tuple(word for _, _, word in kept),
        )

    sentences = (each for each in map(place, document.sentences) if each.words)
    return replace(document, text=text, sentences=tuple(sentences))


def _decomposed_offsets(text: str) -> list[int]:
    """Where each character would begin if all were decomposed, which is the same in either form."""
    return list(accumulate((len(normalize("NFD", each)) for each in text), initial=0))
