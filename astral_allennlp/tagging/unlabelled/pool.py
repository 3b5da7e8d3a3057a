"""Draws a repeatable sample from a pool of unlabelled text, which may be of any size.

Each passage has a hash of its content, and the sample is the passages with the lowest hashes that
fit in the budget. So it is spread evenly over the pool, does not depend on the pool's order, and
holds every sample with a smaller budget. Only the sample is kept in memory, or tokenised.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from math import inf

import regex
from more_itertools import constrained_batches

from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath
from astral_allennlp.garbage_collection import without_collection
from astral_allennlp.messages import log, progress
from astral_allennlp.sources.documents.contents import UnreadableDocument
from astral_allennlp.sources.folders import find_files
from astral_allennlp.sources.records import Tokenise, read_record
from astral_allennlp.sources.texts import TextOptions, TextRecord
from astral_allennlp.tagging.unlabelled.reading import read_texts
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.passages import find_passages
from astral_allennlp.text.tokeniser import Tokeniser
from astral_allennlp.text.words import UNSPACED

_BY_SUFFIX = TextOptions()
_UNSPACED_LETTER = regex.compile(f"([{UNSPACED}])")


@dataclass(frozen=True)
class Excerpt:
    """A record's text, or some whole sentences of a long one, with the record's other fields."""

    document: Document
    #: The record's file, and its line if the file holds many records: `news.jsonl:7`.
    place: str
    #: How many characters of the record's text come before the passage.
    start: int


@dataclass(frozen=True)
class Pool:
    """Words are counted before tokenising: by spaces, or by letters where a script has none."""

    #: In the order of their hashes, so that the first few are a sample too.
    passages: tuple[Excerpt, ...]
    #: The words in `passages`.
    words: int
    #: The words in the whole pool, repeated text included.
    words_seen: int
    #: Whether the budget left any text out.
    is_sampled: bool

    @property
    def documents(self) -> list[Document]:
        return [passage.document for passage in self.passages]


@without_collection()
def sample_pool(
    texts: AnyPath | Iterable[AnyPath],
    tokeniser: Tokeniser,
    max_words: int | None = None,
    options: TextOptions = _BY_SUFFIX,
    max_characters: int = 10_000,
) -> Pool:
    """Reads files and folders as `astral tag` does, and keeps up to `max_words` of their text.

    A text over `max_characters` is cut into passages, which are sampled apart. A passage that
    comes twice is kept once, and one passage is kept even if it is over the budget. A record that
    cannot be read raises an `AstralError` with its file and line. A document that cannot, such as
    a scan, is left out with a warning.
    """
    files = find_files(texts, options)
    tokenise = partial(_tokenise, tokeniser)
    sample = _LowestHashes(inf if max_words is None else max_words)
    words_seen = 0
    with progress("reading", "words") as bar:
        for record in read_texts(files, replace(options, in_blocks=True)):
            if isinstance(record.content, UnreadableDocument):
                log.warning(f"{record.place}: {record.content}. That is left out.")
                continue
            with _naming(record.place):
                for passage in _passages(record, tokenise, max_characters):
                    words = _rough_words(passage.document.text)
                    sample.offer(passage, words)
                    words_seen += len(words)
                    bar.update(len(words))
    if not words_seen:
        others = f" or the {len(files) - 1:,} after it" * (len(files) > 1)
        raise AstralError(f"There is no text in {files[0] if files else 'the pool'}{others}.")
    passages = []
    with progress("tokenising", "words", total=sample.words) as bar:
        for passage, count in sample.in_order():
            passages.append(_tokenised(passage, tokenise))
            bar.update(count)
    return Pool(tuple(passages), sample.words, words_seen, sample.cutoff < inf)


class _LowestHashes:
    """Of all the passages offered, those with the lowest hashes that together fit a budget."""

    def __init__(self, max_words: float) -> None:
        self.words = 0
        #: The lowest hash that did not fit. No higher one may enter, even if it would fit.
        self.cutoff: float = inf
        self._max_words = max_words
        self._kept: dict[int, tuple[Excerpt, int]] = {}
        self._highest_first: list[int] = []  # a heap of the negated hashes

    def offer(self, passage: Excerpt, words: Sequence[str]) -> None:
        content = " ".join(words).encode("utf-8", "surrogatepass")
        key = int.from_bytes(blake2b(content, digest_size=12).digest(), "big")
        if not words or key >= self.cutoff or key in self._kept:
            return
        self._kept[key] = passage, len(words)
        self.words += len(words)
        heapq.heappush(self._highest_first, -key)
        while self.words > self._max_words and len(self._kept) > 1:
            self.cutoff = highest = -heapq.heappop(self._highest_first)
            self.words -= self._kept.pop(highest)[1]

    def in_order(self) -> Iterator[tuple[Excerpt, int]]:
        """Each passage, with its count of words."""
        return (self._kept[key] for key in sorted(self._kept))


def _passages(record: TextRecord, tokenise: Tokenise, max_characters: int) -> Iterator[Excerpt]:
    """Raw text stays as it is for now: its passages have no sentences."""
    whole = record.read(lambda text: Document(text, ()))
    text_keys = record.text_keys or ["sentences"]  # reading leaves these among the fields
    fields = {key: value for key, value in whole.fields.items() if key not in text_keys}
    if not whole.sentences:
        for start, end in find_passages(whole.text, max_characters, tokenise):
            document = Document(whole.text[start:end], (), fields)
            yield Excerpt(document, record.place, record.start + start)
        return
    limit = max_characters // 2 if len(whole.text) > max_characters else max_characters
    for sentences in constrained_batches(whole.sentences, limit, get_len=_length, strict=False):
        document = replace(whole.excerpt(sentences), fields=fields)
        yield Excerpt(document, record.place, sentences[0].offsets[0][0])


def _length(sentence: Sentence) -> int:
    return sentence.offsets[-1][1] - sentence.offsets[0][0]


def _rough_words(text: str) -> list[str]:
    return (text if text.isascii() else " ".join(_UNSPACED_LETTER.split(text))).split()


def _tokenise(tokeniser: Tokeniser, text: str) -> Document:
    """As a record is tokenised, which refuses a sentence too long to tag."""
    return read_record({"text": text}, tokeniser)


def _tokenised(passage: Excerpt, tokenise: Tokenise) -> Excerpt:
    if passage.document.sentences:
        return passage
    with _naming(passage.place):
        sentences = tokenise(passage.document.text).sentences
    return replace(passage, document=replace(passage.document, sentences=sentences))


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except AstralError as error:
        raise AstralError(f"{place}: {error}") from error
