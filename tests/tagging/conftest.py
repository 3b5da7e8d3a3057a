import pytest

from astral_allennlp.tagging.backend import Prediction
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Span
from astral_allennlp.text.tokeniser import Tokeniser


class ListBackend:
    """Finds the names of a list, each with its probability. Under 0.5, the best path omits it."""

    tokeniser, is_nested = Tokeniser(keep_hyphens=True), False

    def __init__(self, names):
        self.labels = tuple(sorted({label for label, _ in names.values()}))
        self.names = {tuple(name.split()): found for name, found in names.items()}

    def predict(self, documents, *, probabilities=False, n_best=0):
        return [self._predict(s.words) for document in documents for s in document.sentences]

    def _predict(self, words):
        spans = [
            Span(start, start + len(name), label, score)
            for start in range(len(words))
            for name, (label, score) in self.names.items()
            if words[start : start + len(name)] == name
        ]
        probabilities = [{"O": 1.0, **dict.fromkeys(self.labels, 0.0)} for _ in words]
        for span in spans:
            for position in range(span.start, span.end):
                probabilities[position] |= {"O": 1 - span.score, span.label: span.score}
        return Prediction(tuple(s for s in spans if s.score >= 0.5), tuple(probabilities))


NAMES = {
    "John Wells": ("PER", 0.9),
    "Ana Wells": ("PER", 0.9),
    "Will Smith": ("PER", 0.9),
    "Bank of Peru": ("ORG", 0.6),
    "Oslo": ("LOC", 0.8),
    "New York": ("LOC", 0.8),
    "José Núñez": ("PER", 0.9),
    "Ed Li": ("PER", 0.9),
    "Tiko": ("PER", 0.3),
    "安 娜": ("PER", 0.9),
}


@pytest.fixture
def build():
    """A tagger with these options, over a backend whose answers are known."""

    def tagger(names=NAMES, **options):
        return Tagger(ListBackend(names), TaggingOptions.from_keywords(**options))

    return tagger


@pytest.fixture
def found():
    def listed(result):
        assert all(result.text[e.start : e.end] == e.text for e in result.entities)
        return [(entity.text, entity.label) for entity in result.entities]

    return listed
