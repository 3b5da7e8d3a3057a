"""Reads each upstream format into documents that still have the corpus's own labels."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.text.document import Sentence, Span

Sentences = Sequence[Sentence]


def read_documents(path: Path) -> Iterator[Sentences]:
    """A file of columns that marks where its documents begin."""
    return (document.sentences for document in read_corpus(path).documents)


def read_sentences(path: Path) -> Iterator[Sentences]:
    """A file of columns whose sentences, or tweets, are unrelated: each is a document."""
    return ([sentence] for document in read_documents(path) for sentence in document)


def read_docred(path: Path) -> Iterator[Sentences]:
    for document in json.loads(path.read_text(encoding="utf-8")):
        spans = defaultdict(list)
        for mentions in document["vertexSet"]:
            for mention in mentions:
                start, end = mention["pos"]
                spans[mention["sent_id"]].append(Span(start, end, mention["type"]))
        yield [
            Sentence(tuple(words)).with_spans(spans[number])
            for number, words in enumerate(document["sents"])
        ]
