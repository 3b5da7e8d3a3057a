from pathlib import Path
from types import SimpleNamespace

from astral_allennlp.analysis import inputs
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.text.document import Document, Sentence, Span


def test_only_the_outermost_entities_are_scored_and_the_rest_are_counted(monkeypatch):
    spans = Span(0, 3, "ORG"), Span(2, 3, "LOC"), Span(0, 1, "MISC")
    sentence = Sentence(("Bank", "of", "Peru")).with_spans(spans)
    corpus = SimpleNamespace(
        documents=[Document.from_sentences([sentence])], format="", warnings=[]
    )
    monkeypatch.setattr(inputs, "read_corpus", lambda path, options: corpus)
    read = inputs.read_inputs(Path("gold"), [Path("pred")], ReadOptions(), ReadOptions())
    assert read.gold.entities == read.predictions[0].entities == [Span(0, 12, "ORG")]
    assert [warning.split(". ")[-1] for warning in read.warnings] == [
        "Nested gold entities that were not scored: 2.",
        "Nested predicted entities that were not scored: 2.",
    ]
