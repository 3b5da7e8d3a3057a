import re

import pytest

from astral_allennlp.analysis.scoring.alignment import align
from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.evaluation import evaluate
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.text.document import Document, Sentence, Span


def _sentence(markup, line):
    words, spans = [], []
    for inside, label, score, plain in re.findall(r"\[(.+?)\|(.+?)(?:\|(.+?))?\]|(\S+)", markup):
        if plain:
            words.append(plain)
        else:
            start = len(words)
            words += inside.split(" ")
            spans.append(Span(start, len(words), label, float(score) if score else None))
    unknown = frozenset(index for index, word in enumerate(words) if word.endswith("?"))
    words = tuple(word.removesuffix("?") for word in words)
    return Sentence(words, tuple(spans), unknown=unknown, line=line)


def _transcript(markup, source="gold"):
    documents, line = [], 1
    for block in markup.split("\n\n"):
        sentences = []
        for row in block.split("\n"):
            sentences.append(_sentence(row, line))
            line += len(sentences[-1].words) + 1
        documents.append(Document.from_sentences(sentences))
    return Transcript.from_documents(source, documents)


@pytest.fixture(scope="session")
def transcript():
    """Reads `[Ana Silva|PER|0.9] left Lima?`: a sentence a line, a document a paragraph.

    A final `?` marks a word whose tag is unknown. Lines are numbered as in a CoNLL file.
    """
    return _transcript


@pytest.fixture(scope="session")
def evaluation():
    def build(gold, predicted, train=None, resamples=200):
        gold = _transcript(gold)
        prediction = align(gold, _transcript(predicted, "pred"))
        train = train and _transcript(train)
        return evaluate(gold, prediction, Bootstrap.over(gold, resamples), train)

    return build
