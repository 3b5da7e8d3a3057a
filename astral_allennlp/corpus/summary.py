"""The counts and warnings that `astral check` reports, for a corpus and between its splits."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any

from more_itertools import map_reduce

from astral_allennlp.corpus.counting import count_types, count_words, sentences_in
from astral_allennlp.corpus.parsing.source import Notice
from astral_allennlp.corpus.reading import Corpus
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Document

_FILES_SHOWN = 3


@dataclass(frozen=True)
class CorpusSize:
    documents: int
    sentences: int
    tokens: int
    entities: int
    #: Words tagged `?`.
    unknown: int
    #: Entities of each type, the commonest first.
    types: dict[str, int]
    #: The spans that overlap one of those counted under `entities`.
    nested_entities: int = 0
    #: Those of each type, the commonest first.
    nested_types: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "CorpusSize":
        documents = list(documents)
        sentences = sentences_in(documents)
        types = Counter(span.label for sentence in sentences for span in sentence.spans)
        nested = Counter(span.label for sentence in sentences for span in sentence.nested)
        return cls(
            len(documents),
            len(sentences),
            count_words(documents),
            types.total(),
            sum(len(sentence.unknown) for sentence in sentences),
            dict(sorted(types.items(), key=lambda item: (-item[1], item[0]))),
            nested.total(),
            dict(nested.most_common()),
        )

    def __str__(self) -> str:
        sizes = [
            counted(self.documents, "document", "documents"),
            counted(self.sentences, "sentence", "sentences"),
            counted(self.tokens, "token", "tokens"),
            counted(self.entities, "entity", "entities"),
        ]
        sizes += [f"{self.nested_entities:,} more nested in them"] if self.nested_entities else []
        sizes += [f"{self.unknown:,} tagged ?"] if self.unknown else []
        return ", ".join(sizes)


def counted(number: int, one: str, several: str) -> str:
    return f"{number:,} {one if number == 1 else several}"


def summarise(corpus: Corpus) -> dict[str, Any]:
    counts = CorpusSize.of(corpus.documents)
    warnings = [str(notice) for notice in corpus.warnings]
    return {
        **asdict(counts),
        "format": corpus.format,
        "scheme": corpus.scheme,
        "word_column": corpus.word_column,
        "tag_column": corpus.tag_column,
        "tokeniser": corpus.tokeniser.settings,
        "notes": list(corpus.notes),
        "warnings": warnings + ["there are no entities"] * (not counts.entities),
        "repairs": [
            {
                "file": str(notice.path),
                "message": notice.message,
                "lines": list(notice.lines),
                "by_record": notice.by_record,
            }
            for notice in corpus.warnings
        ],
    }


def abridge(notices: Iterable[Notice]) -> list[Notice | str]:
    """The warnings to print. Of those that many files of a folder share, only the first few."""
    shown: list[Notice | str] = []
    for own in map_reduce(notices, lambda notice: notice.message).values():
        shown += own[:_FILES_SHOWN]
        if rest := own[_FILES_SHOWN:]:
            files = counted(len(rest), "more file", "more files")
            cases = counted(sum(notice.count for notice in rest), "case", "cases")
            shown.append(f"the same in {files} ({cases}), which `astral check --json` lists")
    return shown


def compare_splits(splits: Mapping[str, Sequence[Document]]) -> Iterator[str]:
    """Warns of types that training never shows, and of sentences in more than one split."""
    learned = count_types(splits["train"])
    for name, documents in splits.items():
        types = count_types(documents).items()
        if unseen := [f"{quote(label)} ({n:,})" for label, n in types if label not in learned]:
            yield f"{name} has types that train lacks, which will score 0: {', '.join(unseen)}"
    sentences = {name: sentences_in(documents) for name, documents in splits.items()}
    for earlier, later in combinations(sentences, 2):
        seen = {sentence.words for sentence in sentences[earlier]}
        if shared := [sentence for sentence in sentences[later] if sentence.words in seen]:
            longest = max(shared, key=lambda sentence: len(sentence.words))
            yield (
                f"{later} shares {len(shared):,} of its {len(sentences[later]):,} sentences "
                f"with {earlier}; the longest is {quote(' '.join(longest.words))}"
            )
