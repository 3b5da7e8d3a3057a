"""A labelled corpus that a model learns from: how it is read, and what its labels mean."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.text.document import Sentence
from recipes.passages import Splits, passages, split
from recipes.upstream import Upstream


@dataclass(frozen=True)
class LabelledSource:
    upstream: Upstream
    #: The kind of text, or its language, which names its scores in the manifest.
    domain: str
    #: From a file to its documents.
    read: Callable[[Path], Iterable[Sequence[Sentence]]]
    #: From its labels to the model's. Spans with any other label are not entities.
    labels: Mapping[str, str]
    #: The types that it labels once converted. Its `O` allows any other.
    known: frozenset[str]
    #: Long documents name few new entities after their first passages.
    max_passages: int | None = None

    @property
    def name(self) -> str:
        return self.upstream.name

    def prepare(
        self, corpora: Path, convert: Callable[[Sentence, "LabelledSource"], Sentence]
    ) -> Splits:
        """Fetches, reads and splits it. `convert` gives a sentence the model's words and labels."""
        documents = (d for path in self.upstream.fetch(corpora) for d in self.read(path))
        converted = ((convert(sentence, self) for sentence in document) for document in documents)
        return split([list(islice(passages(each), self.max_passages)) for each in converted])


def label_map(**theirs: str) -> dict[str, str]:
    """Each keyword is one of a model's types, or `unknown`, and lists a corpus's labels for it.

    >>> label_map(PER="writer poet", unknown="misc")
    {'writer': 'PER', 'poet': 'PER', 'misc': '?'}
    """
    return {
        label: UNKNOWN if ours == "unknown" else ours
        for ours, labels in theirs.items()
        for label in labels.split()
    }
