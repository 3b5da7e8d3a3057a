"""Between spans of characters, as annotation tools export them, and spans of words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from astral_allennlp.corpus.source import Source, quote
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.tokeniser import Offsets, Tokeniser, cut_into_sentences


@dataclass(frozen=True, order=True)
class Mention:
    """An entity over `text[start:end]`."""

    start: int
    end: int
    label: str
    #: What the export says is there, if it says.
    text: str | None = None


def align(
    source: Source, line: int, text: str, mentions: Sequence[Mention], tokeniser: Tokeniser
) -> Document:
    """Tokenises `text` so that every mention is whole words of one sentence."""
    offsets = tokeniser.find_words(text)
    sentence_starts = [offsets[i][0] for i in tokeniser.find_sentences(text, offsets)]
    mentions = _recounted(source, line, text, mentions, offsets)
    mentions = _without_overlaps(source, line, text, list(_trimmed(source, line, text, mentions)))

    edges = {edge for word in offsets for edge in word}
    for mention in mentions:
        if not {mention.start, mention.end} <= edges:
            around = text[max(mention.start - 10, 0) : mention.end + 10]
            example = f"{quote(text[mention.start : mention.end])} in {quote(around)}"
            source.warn(line, "a span ends inside a word, so the word was split there", example)
    edges.update(edge for mention in mentions for edge in (mention.start, mention.end))
    offsets = [(start, end) for start, end in pairwise(sorted(edges)) if not text[start].isspace()]

    starts = [start for start, _ in offsets]
    spans = [
        Span(bisect_left(starts, m.start), bisect_left(starts, m.end), m.label) for m in mentions
    ]
    firsts = [bisect_left(starts, start) for start in sentence_starts]
    return assemble(text, offsets, firsts, spans, line)


def assemble(
    text: str, offsets: Offsets, firsts: Sequence[int], spans: Sequence[Span], line: int
) -> Document:
    """Shares a text's spans among its sentences, joining any two sentences that a span crosses."""
    inside = {i for span in spans for i in range(span.start + 1, span.end)}
    firsts = [first for first in firsts if first not in inside]
    owned: list[list[Span]] = [[] for _ in firsts]
    for span in spans:
        owner = bisect_right(firsts, span.start) - 1
        owned[owner].append(Span(span.start - firsts[owner], span.end - firsts[owner], span.label))
    sentences = zip(cut_into_sentences(text, offsets, firsts).sentences, owned, strict=True)
    return Document(text, tuple(replace(s, spans=tuple(own), line=line) for s, own in sentences))


def mentions_in(document: Document) -> Iterator[Mention]:
    for sentence in document.sentences:
        for span in sentence.spans:
            start, end = sentence.extent(span)
            yield Mention(start, end, span.label, document.text[start:end])


def place_words(document: Document, text: object) -> Document:
    """The document over `text`, if that is its words and whitespace; otherwise as it was."""
    if not isinstance(text, str):
        return document
    sentences, position = [], 0
    for sentence in document.sentences:
        offsets = []
        for word in sentence.words:
            while not text.startswith(word, position):
                if not text[position : position + 1].isspace():
                    return document
                position += 1
            offsets.append((position, position + len(word)))
            position += len(word)
        sentences.append(replace(sentence, offsets=tuple(offsets)))
    if text[position:].strip():
        return document
    return replace(document, text=text, sentences=tuple(sentences))


def _recounted(
    source: Source, line: int, text: str, mentions: Sequence[Mention], offsets: Offsets
) -> Sequence[Mention]:
    """Browsers count otherwise than Python. Their count is taken if only it fits every span."""
    starts, ends = {start for start, _ in offsets}, {end for _, end in offsets}

    def fits(mention: Mention) -> bool:
        if mention.text is not None:
            return text[mention.start : mention.end] == mention.text
        return mention.start in starts and mention.end in ends

    if all(map(fits, mentions)):
        return mentions
    # The character at which each unit of their count lies.
    counts = {
        "an emoji as two": [i for i, c in enumerate(text) for _ in range(1 + (c > "\uffff"))],
        "CRLF as one": [found.start() for found in re.finditer(r"\r\n|.", text, re.DOTALL)],
    }
    for habit, units in counts.items():
        units.append(len(text))
        if all(0 <= mention.start <= mention.end < len(units) for mention in mentions):
            moved = [replace(m, start=units[m.start], end=units[m.end]) for m in mentions]
            if all(map(fits, moved)):
                source.warn(line, f"offsets that count {habit} were converted")
                return moved
    return mentions


def _trimmed(
    source: Source, line: int, text: str, mentions: Sequence[Mention]
) -> Iterator[Mention]:
    for mention in mentions:
        if not 0 <= mention.start <= mention.end <= len(text):
            raise source.error(
                line,
                f"the span {mention.start}-{mention.end} ({quote(mention.label)}) "
                f"does not lie in its text of {len(text)} characters",
            )
        covered = text[mention.start : mention.end]
        if mention.text is not None and mention.text.replace("\\n", " ").split() != covered.split():
            example = f"{quote(covered)} for {quote(mention.text)}"
            source.warn(line, "a span's offsets were used, though its `text` differs", example)
        if not covered.strip():
            source.warn(line, "spans that cover no word were left out", quote(mention.label))
            continue
        if covered != covered.strip():
            source.warn(line, "spaces were trimmed from the edge of a span", quote(covered))
        start = mention.end - len(covered.lstrip())
        yield Mention(start, start + len(covered.strip()), mention.label)


def _without_overlaps(
    source: Source, line: int, text: str, mentions: Sequence[Mention]
) -> list[Mention]:
    kept = []
    taken = bytearray(len(text))
    for mention in sorted(mentions, key=lambda m: (m.start - m.end, m.start)):
        if taken.find(1, mention.start, mention.end) < 0:
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
            kept.append(mention)
        else:
            example = f"{quote(text[mention.start : mention.end])} as {quote(mention.label)}"
            source.warn(
                line, "of overlapping spans the longer was kept, and this left out", example
            )
    return sorted(kept)
