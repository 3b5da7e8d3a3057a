"""What a `Tagger` needs from a trained network, whichever library runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from astral_allennlp.archive.manifest import Calibrator
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.tokeniser import Tokeniser


@dataclass(frozen=True)
class Alternative:
    """One of the n best taggings of a sentence or a document, as BIO tags."""

    tags: tuple[str, ...]
    log_probability: float


@dataclass(frozen=True)
class Prediction:
    """What a network found in one sentence."""

    #: In reading order, and each before any that are inside it.
    #: Each span's `score` is the probability that exactly its words are an entity of its type.
    spans: tuple[Span, ...]
    #: If asked for: each word's probability of being in each type of entity, or `O`.
    probabilities: tuple[Mapping[str, float], ...] = ()
    #: If asked for: the best taggings of the outermost entities, best first.
    n_best: tuple[Alternative, ...] = ()
    #: From a backend over several models: the calibrator of the one that read this sentence.
    calibrator: Calibrator | None = None


class ModelUnavailable(AstralError):
    """A model that a text needs did not load. That is no fault of one record, so it ends a job."""


class Backend(Protocol):
    """Turns documents into spans with probabilities.

    It knows nothing of records, files, rules or thresholds. The `Tagger` bounds the size of each
    batch, and calls from one thread at a time.
    """

    #: The types of entity that it finds.
    labels: tuple[str, ...]
    #: Whether the spans that it finds may overlap.
    is_nested: bool
    #: Splits raw text as the training data was split.
    tokeniser: Tokeniser

    def predict(
        self, documents: Sequence[Document], *, probabilities: bool = False, n_best: int = 0
    ) -> list[Prediction]:
        """One prediction for each sentence of each document, in order."""
        ...


def check_precision(precision: str) -> None:
    if precision not in ("auto", "int8"):
        raise AstralError(f"precision must be auto or int8, not {precision!r}")
