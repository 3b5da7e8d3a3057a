"""Converts between spans of characters, as annotation tools export them, and spans of words."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from more_itertools import consecutive_groups

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.text.tokeniser import Offsets


def align(
    source: Source,
    line: int,
    text: str,
    spans: Sequence[Span],
    words: Offsets,
    sentence_starts: Sequence[int],
) -> Document:
    """A document in which each span of characters is whole words of one sentence.

    `words` and `sentence_starts` say how the text would be split if it had no spans. A word is
    split further where a span ends inside it, and sentences that a span crosses are joined.
    A span whose label is `?` makes the words that it touches unknown, unless they are an entity's.
    """
    doubts = [span for span in spans if span.label == UNKNOWN]
    spans = list(_trimmed(source, line, text, [span for span in spans if span.label != UNKNOWN]))
    if len(set(spans)) < len(spans):
        source.warn(line, "a span that is given twice was read once")
    starts = [start for start, _ in words]
    cuts: dict[int, set[int]] = {}
    for span in spans:
        owners = ((bisect_left(starts, edge) - 1, edge) for edge in (span.start, span.end))
        inside = [(word, edge) for word, edge in owners if word >= 0 and edge < words[word][1]]
        for word, edge in inside:
            cuts.setdefault(word, set()).add(edge)
        if inside:
            around = text[max(span.start - 10, 0) : span.end + 10]
            example = f"{quote(text[span.start : span.end])} in {quote(around)}"
            source.warn(line, "a span ends inside a word, so the word was split there", example)

    pieces: list[tuple[int, int]] = []
    first_piece = []
    for word, (start, end) in enumerate(words):
        first_piece.append(len(pieces))
        pieces += pairwise([start, *sorted(cuts[word]), end]) if word in cuts else [(start, end)]
    starts = [start for start, _ in pieces]
    word_spans = []
    for span in spans:
        first, last = bisect_left(starts, span.start), bisect_left(starts, span.end)
        if first < last:
            word_spans.append(replace(span, start=first, end=last))
        else:
            source.warn(line, "spans that cover no word were left out", quote(span.label))
    ends = [end for _, end in pieces]
    unknown = {
        i for s in doubts for i in range(bisect_right(ends, s.start), bisect_left(starts, s.end))
    }
    unknown.difference_update(i for span in word_spans for i in range(span.start, span.end))
    firsts = [first_piece[i] for i in sentence_starts]
    return assemble(text, pieces, firsts, word_spans, line, unknown)


def assemble(
    text: str,
    words: Offsets,
    sentence_starts: Sequence[int],
    spans: Sequence[Span],
    line: int,
    unknown: Collection[int] = (),
) -> Document:
    """A document from spans and `unknown` positions that count the words of the whole text.

    Two sentences are joined if a span crosses from one into the other.
    """
    steps = [0] * (len(words) + 1)
    for span in spans:
        steps[span.start + 1] += 1
        steps[span.end] -= 1
    crossing = list(accumulate(steps))  # how many spans run on into each word
    firsts = [first for first in sentence_starts if not crossing[first]]

    own_spans: list[list[Span]] = [[] for _ in firsts]
    for span in spans:
        owner = bisect_right(firsts, span.start) - 1
        first = firsts[owner]
        own_spans[owner].append(replace(span, start=span.start - first, end=span.end - first))
    sentences = []
    for (first, end), own in zip(pairwise([*firsts, len(words)]), own_spans, strict=True):
        offsets = tuple(words[first:end])
        own_words = tuple(text[a:b] for a, b in offsets)
        own_unknown = frozenset(i - first for i in range(first, end) if i in unknown)
        sentence = Sentence(own_words, offsets=offsets, unknown=own_unknown, line=line)
        sentences.append(sentence.with_spans(own))
    return Document(text, tuple(sentences))


def character_spans(document: Document) -> list[Span]:
    """Every entity of the document, nested or not, with offsets into its text."""
    return [
        Span(*sentence.extent(span), span.label, span.score)
        for sentence in document.sentences
        for span in sentence.all_spans
    ]


def unknown_spans(sentence: Sentence) -> list[Span]:
    """Each run of unknown words as a span labelled `?`, which is how a format of spans holds it."""
    runs = map(list, consecutive_groups(sorted(sentence.unknown)))
    return [Span(run[0], run[-1] + 1, UNKNOWN) for run in runs]


def spans_to_write(document: Document) -> list[Span]:
    """The `character_spans`, and then the `unknown_spans`."""
    unknown = (
        Span(*s.extent(each), UNKNOWN) for s in document.sentences for each in unknown_spans(s)
    )
    return [*character_spans(document), *unknown]


def _trimmed(source: Source, line: int, text: str, spans: Sequence[Span]) -> Iterator[Span]:
    for span in spans:
        covered = text[span.start : span.end]
        if not covered.strip():
            source.warn(line, "spans that cover no word were left out", quote(span.label))
            continue
        if covered != covered.strip():
            source.warn(line, "spaces were trimmed from the edge of a span", quote(covered))
        start = span.end - len(covered.lstrip())
        yield replace(span, start=start, end=start + len(covered.strip()))
