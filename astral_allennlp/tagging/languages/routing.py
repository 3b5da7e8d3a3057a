"""`auto`: one Backend over two, which gives English to one model and all else to the other."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby

from more_itertools import flatten

from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.backend import Backend, ModelUnavailable, Prediction
from astral_allennlp.tagging.languages.parts import find_foreign
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.tokeniser import Tokeniser

#: A model that failed to load is not tried again for this long, however many texts are waiting.
_RETRY_SECONDS = 30


class LazyModel:
    """A model whose network is loaded, and whose encoder is fetched, when a text first needs it."""

    def __init__(
        self, name: str, manifest: Manifest, tokeniser: Tokeniser, open: Callable[[], Backend]
    ) -> None:
        self.name, self.manifest, self.tokeniser = name, manifest, tokeniser
        self._open = open
        self._backend: Backend | None = None
        self._failure, self._retry_at = "", -float("inf")

    def predict(
        self, documents: Sequence[Document], *, probabilities: bool, n_best: int
    ) -> Iterator[Prediction]:
        """Each prediction comes with this model's calibrator."""
        if documents:
            found = self._load().predict(documents, probabilities=probabilities, n_best=n_best)
            yield from (replace(each, calibrator=self.manifest.calibration) for each in found)

    def _load(self) -> Backend:
        if self._backend is None and time.monotonic() >= self._retry_at:
            try:
                self._backend = self._open()
            except AstralError as error:
                self._failure, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
        if self._backend is None:
            raise ModelUnavailable(
                f"A text needs the model {self.name}, which did not load. {self._failure}"
            )
        return self._backend


@dataclass(frozen=True)
class RoutingTokeniser(Tokeniser):
    """Splits English by its own settings, and the other parts of a text by `other`'s."""

    other: Tokeniser = Tokeniser()
    #: As `find_foreign` takes it.
    every_name: bool = False

    def __call__(self, text: str) -> Document:
        document = super().__call__(text)
        are_foreign = find_foreign(document, every_name=self.every_name)
        if not any(are_foreign):
            return document
        other = replace(self.other, line_breaks=self.line_breaks)
        if all(are_foreign):
            return other(text)
        sentences: list[Sentence] = []
        pairs = zip(document.sentences, are_foreign, strict=True)
        for is_foreign, group in groupby(pairs, key=lambda pair: pair[1]):
            run = [sentence for sentence, _ in group]
            sentences += _split_again(text, run, other) if is_foreign else run
        return replace(document, sentences=tuple(sentences))


class RoutingBackend:
    """With `every_name`, a sentence goes to `other` if even one word is in another script."""

    def __init__(self, english: LazyModel, other: LazyModel, every_name: bool) -> None:
        self._english, self._other, self._every_name = english, other, every_name
        self.labels = tuple(sorted({*english.manifest.labels, *other.manifest.labels}))
        self.is_nested = max(english.manifest.depth, other.manifest.depth) > 1
        self.tokeniser: Tokeniser = RoutingTokeniser(
            **vars(english.tokeniser), other=other.tokeniser, every_name=every_name
        )

    def predict(
        self, documents: Sequence[Document], *, probabilities: bool = False, n_best: int = 0
    ) -> list[Prediction]:
        """Each model reads its sentences of a document together, so they are each other's context.

        The choice is made here again, since a document may have come ready split into words.
        """
        choices = [find_foreign(each, every_name=self._every_name) for each in documents]

        def share(is_foreign: bool) -> list[Document]:
            return [
                replace(
                    each, sentences=tuple(compress(each.sentences, (c == is_foreign for c in own)))
                )
                for each, own in zip(documents, choices, strict=True)
                if is_foreign in own
            ]

        answers = {
            is_foreign: model.predict(share(is_foreign), probabilities=probabilities, n_best=n_best)
            for is_foreign, model in [(False, self._english), (True, self._other)]
        }
        return [next(answers[is_foreign]) for is_foreign in flatten(choices)]


def _split_again(text: str, run: Sequence[Sentence], tokeniser: Tokeniser) -> Iterator[Sentence]:
    start, end = run[0].offsets[0][0], run[-1].offsets[-1][1]
    for sentence in tokeniser(text[start:end]).sentences:
        yield replace(sentence, offsets=tuple((a + start, b + start) for a, b in sentence.offsets))
