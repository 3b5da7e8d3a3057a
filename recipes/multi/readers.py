"""Reads the corpora whose files say how their words were spaced, or keep endings on names."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import regex
from more_itertools import split_at, split_before

from astral_allennlp.corpus.schemes import read_tags
from astral_allennlp.text.document import Document, Sentence, Span, place_words
from recipes.readers import Sentences, read_sentences

_TEXT_COMMENT = "# text = "
_BEFORE_ENDING = regex.compile(r"(?<=.)(?=['’]\p{Ll}+$)")


def read_universal_documents(path: Path) -> Iterator[Sentences]:
    """A file of Universal NER. Each sentence's offsets are into the raw text in its comment."""
    for blocks in split_before(_blocks(path), lambda lines: lines[0].startswith("# newdoc")):
        yield list(map(_universal_sentence, blocks))


def read_universal_sentences(path: Path) -> Iterator[Sentences]:
    """The same, where the sentences are unrelated."""
    return ([_universal_sentence(lines)] for lines in _blocks(path))


def read_klue(path: Path) -> Iterator[Sentences]:
    """Each character has a row, and so has each space."""
    for lines in _blocks(path):
        rows = [line.split("\t") for line in lines if not line.startswith("##")]
        letters, tags = zip(*(row for row in rows if row[0].strip()), strict=True)
        yield [_placed(read_tags(letters, tags, "BIO"), "".join(row[0] for row in rows))]


def read_turkish(path: Path) -> Iterator[Sentences]:
    """Leaves the ending out of `Ankara'da`, as `'s` is left out of an English name."""
    for (sentence,) in read_sentences(path):
        parts = list(map(_BEFORE_ENDING.split, sentence.words))
        starts = [0, *accumulate(map(len, parts))]
        spans = (Span(starts[s.start], starts[s.end - 1] + 1, s.label) for s in sentence.spans)
        yield [Sentence(tuple(word for part in parts for word in part), tuple(spans))]


def _blocks(path: Path) -> Iterator[list[str]]:
    return filter(None, split_at(path.read_text("utf-8").split("\n"), lambda line: not line))


def _universal_sentence(lines: list[str]) -> Sentence:
    (text,) = (line.removeprefix(_TEXT_COMMENT) for line in lines if line.startswith(_TEXT_COMMENT))
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return _placed(read_tags([row[1] for row in rows], [row[2] for row in rows], "BIO"), text)


def _placed(sentence: Sentence, text: str) -> Sentence:
    return place_words(Document("", (replace(sentence, offsets=()),)), text).sentences[0]
