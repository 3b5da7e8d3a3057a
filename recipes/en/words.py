"""Makes each corpus's words and documents resemble what the tagger meets in raw text."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from more_itertools import constrained_batches

from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.text.tokeniser import Tokeniser

#: It splits `Oslo-based` and `#Lima`, so that the name inside can be tagged. `@ana` stays whole.
TOKENISER = Tokeniser()
#: Nearly every passage of this length fits one window of the encoder, so no word is encoded twice.
MAX_PASSAGE_WORDS = 320

Passage = tuple[Sentence, ...]

# The corpora agree with the tokeniser on other words, some of which (`'m`) it would split again.
_MAY_SPLIT = re.compile(r"[-/#\s]|\w['’]s$|^@|^[a-z]\.[a-z]\.")
_HANDLE = re.compile(r"\w+")


def retokenise(sentence: Sentence) -> Sentence:
    """The same text and spans, split into words as the tokeniser would split it."""
    words = list(sentence.words)
    for i in range(1, len(words)):
        if words[i - 1] == "@" and _HANDLE.fullmatch(words[i]):
            words[i - 1 : i + 1] = "", "@" + words[i]
    parts = [_split(word) for word in words]
    starts = [0, *accumulate(map(len, parts))]
    moved = (Span(starts[span.start], starts[span.end], span.label) for span in sentence.all_spans)
    unknown = frozenset(j for i in sentence.unknown for j in range(starts[i], starts[i + 1]))
    split = Sentence(tuple(word for part in parts for word in part), unknown=unknown)
    return split.with_spans(span for span in moved if span.start < span.end)


def _split(word: str) -> list[str]:
    if not word or _MAY_SPLIT.search(word):
        return [word[start:end] for start, end in TOKENISER.find_words(word)]
    return [word]


def passages(sentences: Sequence[Sentence]) -> Iterator[Passage]:
    """A document in runs of whole sentences."""
    return constrained_batches(
        (sentence for sentence in sentences if sentence.words),
        MAX_PASSAGE_WORDS,
        get_len=lambda sentence: len(sentence.words),
        strict=False,
    )


def count_words(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)
