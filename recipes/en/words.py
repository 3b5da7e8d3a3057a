"""Makes each corpus's words resemble those that the tagger meets in raw text."""

import re
from itertools import accumulate

from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.text.tokeniser import Tokeniser

#: It splits `Oslo-based` and `#Lima`, so that the name inside can be tagged. `@ana` stays whole.
TOKENISER = Tokeniser()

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
