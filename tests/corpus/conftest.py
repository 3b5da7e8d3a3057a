import json

import pytest

from astral_allennlp.corpus.reading import ReadOptions, read_corpus


@pytest.fixture
def read(tmp_path):
    """Reads text, bytes, or a list of records as JSON Lines. Keywords are the reader's options."""

    def run(content, name="data", **options):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(tmp_path / name, ReadOptions(**options))

    return run


@pytest.fixture
def shown():
    """A corpus as one string a sentence, such as `[PER Ana Paz] left`."""

    def run(corpus):
        lines = []
        for sentence in (s for document in corpus.documents for s in document.sentences):
            words = list(sentence.words)
            for span in sentence.spans:
                words[span.start] = f"[{span.label} {words[span.start]}"
                words[span.end - 1] += "]"
            lines.append(" ".join(words))
        return lines

    return run


@pytest.fixture
def entities():
    """Every entity of a corpus as `PER:Ana Paz`, nested ones too, in reading order."""

    def run(corpus):
        return [
            f"{span.label}:{document.text[slice(*sentence.extent(span))]}"
            for document in corpus.documents
            for sentence in document.sentences
            for span in sentence.all_spans
        ]

    return run


@pytest.fixture
def warned():
    """How many cases a corpus's warnings count, among those whose message holds the words."""
    return lambda corpus, words: sum(w.count for w in corpus.warnings if words in w.message)
