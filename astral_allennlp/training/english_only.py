"""Decides whether a run's model will read only English, so that it refuses other languages."""

from collections.abc import Iterable, Sequence

from astral_allennlp.archive.manifest import Encoder, Manifest
from astral_allennlp.tagging.languages.identifying import count_english
from astral_allennlp.tagging.languages.parts import foreign_share
from astral_allennlp.text.document import Document

#: These were pretrained on English alone. Any other encoder may know more languages.
_ENGLISH_ENCODERS = (
    "roberta-base",
    "roberta-large",
    "distilroberta-base",
    "bert-base-cased",
    "bert-base-uncased",
    "bert-large-cased",
    "bert-large-uncased",
)
#: With fewer common English words than this, the data is not prose, and may be codes or addresses.
_MIN_COMMON_SHARE = 0.1
#: With more of its words in foreign sentences than this, the model is meant to read those too.
_MAX_FOREIGN_SHARE = 0.01


def is_english_only(
    sentences: Iterable[Sequence[str]], encoders: Iterable[Encoder], start: Manifest | None
) -> bool:
    """Whether the training `sentences`, and all that the run builds on, are English."""
    if start and not start.english_only:
        return False
    if not all(each.name.rpartition("/")[2] in _ENGLISH_ENCODERS for each in encoders):
        return False
    sentences = list(sentences)
    if sum(map(count_english, sentences)) <= _MIN_COMMON_SHARE * sum(map(len, sentences)):
        return False
    return foreign_share(Document.from_words([words]) for words in sentences) <= _MAX_FOREIGN_SHARE
