"""Copies of the corpora's sentences in which countries and demonyms change places with others.

In lower case, `iraq` and `iraqi` are told apart only by their spelling, and most are rare.
"""

import random
from collections.abc import Iterator, Sequence

from astral_allennlp.text.document import Sentence, Span
from recipes.en.vocabulary import COUNTRIES, DEMONYMS

_MAX_WORDS = 25
_CLASSES = {"LOC": COUNTRIES, "MISC": DEMONYMS}


def swapped_copies(sentences: Sequence[Sentence], rng: random.Random) -> Iterator[Sentence]:
    """An endless stream. Each name of a class that the sentences hold is as likely as any other."""
    found = {(s.label, _words(s, each)) for each in sentences for s in _swappable(each)}
    names = {label: sorted(n for its, n in found if its == label) for label in _CLASSES}
    hosts = [s for s in sentences if _swappable(s) and len(s.words) <= _MAX_WORDS and not s.unknown]
    while True:
        host = rng.choice(hosts)
        words: list[str] = []
        spans, position = [], 0
        for span in host.spans:
            name = rng.choice(names[span.label]) if span in _swappable(host) else _words(span, host)
            words += host.words[position : span.start]
            spans.append(Span(len(words), len(words) + len(name), span.label))
            words += name
            position = span.end
        yield Sentence((*words, *host.words[position:]), tuple(spans))


def _swappable(sentence: Sentence) -> list[Span]:
    return [s for s in sentence.spans if " ".join(_words(s, sentence)) in _CLASSES.get(s.label, ())]


def _words(span: Span, sentence: Sentence) -> tuple[str, ...]:
    return sentence.words[span.start : span.end]
