"""A labelled file as one run of text, so that files which are cut differently can be compared."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from astral_allennlp.text.document import Document, Span

# A zero-width space stands for an empty word, so that every entity covers a character.
_EMPTY = "\u200b"


@dataclass(frozen=True)
class Transcript:
    #: What messages call the file.
    source: str
    text: str = ""
    words: list[str] = field(default_factory=list)
    #: Where each word starts and ends in `text`, and its line in the file.
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    lines: list[int | None] = field(default_factory=list)
    #: Where each sentence and each document starts in `text`. Those without words are left out.
    sentence_starts: list[int] = field(default_factory=list)
    document_starts: list[int] = field(default_factory=list)
    #: In reading order, and each before those inside it. Their offsets count characters of `text`.
    entities: list[Span] = field(default_factory=list)
    #: Positions of the words tagged `?`, and of the words of any entity that may run on into one.
    unknown: set[int] = field(default_factory=set)
    #: Whether `entities` holds every entity, and not only the outermost.
    keeps_nested: bool = False
    #: How many nested entities are left out of `entities`.
    left_out: int = 0

    @classmethod
    def from_documents(
        cls,
        source: str,
        documents: Iterable[Document],
        word_per_line: bool = True,
        nested: bool = False,
    ) -> "Transcript":
        built, left_out = cls(source, keeps_nested=nested), 0
        words, starts, ends = built.words, built.starts, built.ends
        pieces: list[str] = []
        for document in documents:
            previous_end = None
            for sentence in document.sentences:
                first = len(words)
                placed = zip(sentence.words, sentence.offsets, strict=True)
                for index, (word, (start, end)) in enumerate(placed):
                    gap = " " if words and (previous_end is None or start > previous_end) else ""
                    pieces += [gap, word or _EMPTY]
                    starts.append((ends[-1] if ends else 0) + len(gap))
                    ends.append(starts[-1] + len(pieces[-1]))
                    words.append(word)
                    built.lines.append(sentence.line and sentence.line + index * word_per_line)
                    if previous_end is None:
                        built.document_starts.append(starts[-1])
                    if index == 0:
                        built.sentence_starts.append(starts[-1])
                    previous_end = end
                doubtful = sentence.doubtful
                built.unknown.update(first + index for index in doubtful)
                for span in sentence.all_spans if nested else sentence.spans:
                    if doubtful.isdisjoint(range(span.start, span.end)):
                        start, end = starts[first + span.start], ends[first + span.end - 1]
                        built.entities.append(Span(start, end, span.label, span.score))
                left_out += 0 if nested else len(sentence.nested)
        return replace(built, text="".join(pieces), left_out=left_out)

    def word_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def words_of(self, entity: Span) -> range:
        """The positions of the words that `entity` touches."""
        return range(self.word_at(entity.start), self.word_at(entity.end - 1) + 1)

    def spelling(self, entity: Span) -> str:
        """The entity's text without spaces, which is the same however it was tokenised."""
        return "".join(self.text[entity.start : entity.end].split())

    def place(self, word: int) -> str:
        line = self.lines[word]
        return f"{self.source}:{line}" if line else f"{self.source}, word {word + 1:,}"
