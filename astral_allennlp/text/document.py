"""The type that every format is read into. Spans are the truth; tags are an encoding of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True, order=True)
class Span:
    """An entity from `start` up to `end`. In a `Sentence`, those count its words."""

    start: int
    end: int
    label: str
    score: float | None = field(default=None, compare=False)


def split_nested(spans: Iterable[Span]) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """Parts spans into outermost ones that do not overlap, and the rest. Both are sorted.

    Of two that overlap, the longer is the outer one, then the earlier, then the one given first.
    A span that is given twice counts once.

    >>> outermost, nested = split_nested([Span(2, 3, "LOC"), Span(0, 3, "ORG")])
    >>> [span.label for span in outermost], [span.label for span in nested]
    (['ORG'], ['LOC'])
    """
    outermost: list[Span] = []
    nested: list[Span] = []
    taken: set[int] = set()
    for span in sorted(dict.fromkeys(spans), key=lambda span: (span.start - span.end, span.start)):
        # Those taken are no shorter, so one that overlaps this span covers an end of it.
        if span.start in taken or span.end - 1 in taken:
            nested.append(span)
        else:
            taken.update(range(span.start, span.end))
            outermost.append(span)
    return tuple(sorted(outermost)), tuple(sorted(nested))


def outermost_like(gold: Iterable[Span], found: Iterable[Span]) -> tuple[Span, ...]:
    """The outermost of `found`. Of two types on one span, it takes the one that is so in `gold`."""
    outer = set(split_nested(gold)[0])
    return split_nested(sorted(found, key=lambda span: span not in outer))[0]


@dataclass(frozen=True)
class Sentence:
    words: tuple[str, ...]
    #: The outermost entities, which tags can encode. They are sorted, and never overlap.
    spans: tuple[Span, ...] = ()
    #: Each word's (start, end) in its document's text. `Document.from_sentences` fills them in.
    offsets: tuple[tuple[int, int], ...] = ()
    #: Positions of the words tagged `?`.
    unknown: frozenset[int] = frozenset()
    #: For an entity's word beside an unknown one: its position, and the BIOES tags it may have.
    #: `spans` holds only the part of such an entity that is known.
    open_tags: tuple[tuple[int, frozenset[str]], ...] = ()
    #: The line of its file on which the sentence, or its record, begins.
    line: int | None = field(default=None, compare=False)
    #: The other entities, sorted. Each overlaps one of `spans`, and a flat model leaves it out.
    nested: tuple[Span, ...] = ()
    #: The entity types that were looked for, or None for all. A word outside every span is none
    #: of these types, but may be part of an entity of any other.
    known_types: frozenset[str] | None = None
    #: For raw text with markup in it, each word as a reader would see it: `&amp;` is `&`, and a
    #: word that is only markup is "". Empty if the words need no such change.
    plain_words: tuple[str, ...] = field(default=(), compare=False)

    @property
    def all_spans(self) -> tuple[Span, ...]:
        """Every entity, overlapping or not, in reading order with the longer first."""
        if not self.nested:
            return self.spans
        return tuple(sorted(self.spans + self.nested, key=lambda span: (span.start, -span.end)))

    def with_spans(self, spans: Iterable[Span]) -> "Sentence":
        """The same words with these entities, which may overlap. See `split_nested`."""
        outermost, nested = split_nested(spans)
        return replace(self, spans=outermost, nested=nested)

    def flattened(self) -> "Sentence":
        """With only its outermost entities."""
        return replace(self, nested=()) if self.nested else self

    def extent(self, span: Span) -> tuple[int, int]:
        """The (start, end) of one of its spans in the document's text."""
        return self.offsets[span.start][0], self.offsets[span.end - 1][1]

    @property
    def doubtful(self) -> frozenset[int]:
        """The unknown words, and the words of any entity that may run on into one."""
        left_open = dict(self.open_tags)
        positions = set(self.unknown)
        for span in self.spans if left_open else ():
            last = span.end - 1
            closed = {last: "S"} if span.start == last else {span.start: "B", last: "E"}
            if any(tag[0] != role for i, role in closed.items() for tag in left_open.get(i, ())):
                positions.update(range(span.start, span.end))
        return frozenset(positions)


@dataclass(frozen=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...]
    #: What else its JSON record held, such as `id` and `meta`.
    fields: Mapping[str, Any] = field(default_factory=dict, compare=False)
    #: Whether its entities are a model's suggestions, which nobody has reviewed.
    predicted: bool = field(default=False, compare=False)
    #: Whether later runs will tag it again, so that its encoder features are worth keeping on disk.
    cache_features: bool = field(default=False, compare=False)

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence], separator: str = " ") -> "Document":
        """A document whose text is the words joined by `separator`."""
        placed = []
        position = 0
        for sentence in sentences:
            offsets = []
            for word in sentence.words:
                offsets.append((position, position + len(word)))
                position += len(word) + len(separator)
            placed.append(replace(sentence, offsets=tuple(offsets)))
        text = separator.join(word for sentence in placed for word in sentence.words)
        return cls(text, tuple(placed))

    @classmethod
    def from_words(cls, sentences: Iterable[Sequence[str]]) -> "Document":
        return cls.from_sentences(Sentence(tuple(words)) for words in sentences)

    def excerpt(self, sentences: Sequence[Sentence]) -> "Document":
        """A run of its sentences as a document, whose text is just that stretch of its own."""
        start, end = sentences[0].offsets[0][0], sentences[-1].offsets[-1][1]
        moved = (
            replace(each, offsets=tuple((a - start, b - start) for a, b in each.offsets))
            for each in sentences
        )
        return replace(self, text=self.text[start:end], sentences=tuple(moved))

    @property
    def words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence.words]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """The (start, end) of each of its `words` in its text."""
        return [pair for sentence in self.sentences for pair in sentence.offsets]


def place_words(document: Document, text: object) -> Document:
    """The document with `text` as its text, if that holds just its words and whitespace."""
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
