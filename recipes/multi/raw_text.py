"""From a corpus's words to raw text, and from that to the words that the tagger will see."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from astral_allennlp.text.any_language import ANY_LANGUAGE
from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.text.spacing import find_attached
from astral_allennlp.text.tokeniser import Tokeniser
from recipes.scoring import Gold

#: Most languages join a case ending or a compound to a name with a hyphen: `NATO-a`, `EU-land`.
TOKENISER = Tokeniser(ANY_LANGUAGE, keep_hyphens=True)

_POSSESSIVE = re.compile(r"(?<=.)['’]s$")


def as_written(sentences: Iterable[Sentence]) -> Gold:
    """Each sentence has a line, on which its words are spaced as they were, or else as is usual."""
    text, entities, words, unknown = "", [], [], []
    for sentence in sentences:
        offsets: list[tuple[int, int]] = []
        attached = find_attached(sentence.words, sentence.offsets)
        for word, is_attached in zip(sentence.words, attached, strict=True):
            text += " " if offsets and not is_attached else ""
            offsets.append((len(text), len(text) + len(word)))
            text += word
        placed = replace(sentence, offsets=tuple(offsets))
        entities += [Span(*placed.extent(span), span.label) for span in sentence.spans]
        words += offsets
        unknown += [offsets[position] for position in sentence.unknown]
        text += "\n"
    return Gold(text.removesuffix("\n"), tuple(entities), tuple(words), tuple(unknown))


def tokenised(gold: Gold) -> Document:
    """Where an entity is not whole words of one sentence, the labels of its words are unknown."""
    document = TOKENISER(gold.text)
    entities = list(_without_possessives(gold))
    sentences = (_labelled(sentence, entities, gold) for sentence in document.sentences)
    return replace(document, sentences=tuple(sentences))


def _without_possessives(gold: Gold) -> Iterator[Span]:
    for span in gold.entities:
        name = _POSSESSIVE.sub("", gold.text[span.start : span.end])
        yield replace(span, end=span.start + len(name))


def _labelled(sentence: Sentence, entities: Iterable[Span], gold: Gold) -> Sentence:
    def touched(start: int, end: int) -> list[int]:
        if end <= sentence.offsets[0][0] or sentence.offsets[-1][1] <= start:
            return []
        return [i for i, (a, b) in enumerate(sentence.offsets) if a < end and start < b]

    spans, unknown = [], {i for extent in gold.unknown for i in touched(*extent)}
    for entity in entities:
        if inside := touched(entity.start, entity.end):
            span = Span(inside[0], inside[-1] + 1, entity.label)
            if sentence.extent(span) == (entity.start, entity.end) and unknown.isdisjoint(inside):
                spans.append(span)
            else:
                unknown.update(inside)
    return replace(sentence, spans=tuple(spans), unknown=frozenset(unknown))
