"""Hides markup, such as `&nbsp;` or a quoted line's `>`, from the network, so it cuts no name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.tagging.backend import Backend, Prediction
from astral_allennlp.text.accents import with_composed_words
from astral_allennlp.text.document import Document, Sentence


def predict_plain(
    backend: Backend, documents: Sequence[Document], **extras: Any
) -> list[Prediction]:
    """`backend.predict` without the markup. Positions in the results count the markup too."""
    documents = list(map(with_composed_words, documents))  # words may be given ready split
    sentences = sentences_in(documents)
    if not any(sentence.plain_words for sentence in sentences):
        return backend.predict(documents, **extras)
    plain = [replace(each, sentences=tuple(map(_plain, each.sentences))) for each in documents]
    return list(map(_put_back, sentences, backend.predict(plain, **extras)))


def _shown(sentence: Sentence) -> list[int]:
    return [position for position, word in enumerate(sentence.plain_words) if word]


def _plain(sentence: Sentence) -> Sentence:
    if not sentence.plain_words:
        return sentence
    offsets = tuple(sentence.offsets[position] for position in _shown(sentence))
    return Sentence(tuple(filter(None, sentence.plain_words)), offsets=offsets)


def _put_back(sentence: Sentence, prediction: Prediction) -> Prediction:
    """Restores the hidden words. One is in an entity only if the words on both sides of it are."""
    if not sentence.plain_words:
        return prediction
    shown = _shown(sentence)
    # For each word: whether it was shown, and how many of the words before it were.
    is_shown = list(map(bool, sentence.plain_words))
    places = list(zip(is_shown, accumulate(is_shown, initial=0), strict=False))

    def all_tags(tags: tuple[str, ...]) -> tuple[str, ...]:
        tags = (*tags, OUTSIDE)
        return tuple(tags[i] if seen or tags[i].startswith("I-") else OUTSIDE for seen, i in places)

    spans = (replace(s, start=shown[s.start], end=shown[s.end - 1] + 1) for s in prediction.spans)
    probabilities = prediction.probabilities
    if probabilities:
        outside = {**dict.fromkeys(probabilities[0], 0.0), OUTSIDE: 1.0}
        padded = (outside, *probabilities, outside)
        probabilities = tuple(
            padded[i + 1] if seen else max(padded[i : i + 2], key=lambda each: each[OUTSIDE])
            for seen, i in places
        )
    n_best = (replace(each, tags=all_tags(each.tags)) for each in prediction.n_best)
    return replace(
        prediction, spans=tuple(spans), probabilities=probabilities, n_best=tuple(n_best)
    )
