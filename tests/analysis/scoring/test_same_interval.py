"""Training's metric and `astral score` reach their intervals by different roads."""

import json
import random

import pytest

from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.plugin.taggers.metric import SpanF1
from astral_allennlp.text.document import Document, Sentence, Span
from tests import run_astral


@pytest.mark.parametrize("documents", [1, 4, 12])
def test_training_and_astral_score_give_the_same_intervals(tmp_path, documents):
    rng = random.Random(0)
    gold, found = [], []
    for _ in range(48):
        spans = [Span(i, i + 1, rng.choice("AB")) for i in range(3) if rng.random() < 0.5]
        gold.append(Sentence(("x", "y", "z"), tuple(spans)))
        wrong = (Span(span.start, span.end, rng.choice([span.label, "A"])) for span in spans)
        found.append(gold[-1].with_spans(span for span in wrong if rng.random() < 0.9))
    numbers = [n % documents for n in range(48)]
    paths = [tmp_path / "gold.conll", tmp_path / "found.conll"]
    for path, sentences in zip(paths, (gold, found), strict=True):
        parts = [Document.from_sentences(sentences[n::documents]) for n in range(documents)]
        write_corpus(parts, path, "columns")
    scored = json.loads(run_astral(["score", *map(str, paths), "--json"]).stdout)

    metric = SpanF1()
    metric([sentence.spans for sentence in found], gold, numbers)
    trained = metric.get_metric(reset=True)
    for row, score in {
        "overall": scored,
        "per-word": scored["per_word"],
        **scored["types"],
    }.items():
        for measure, interval in score["intervals"].items():
            key = f"{measure.replace('f1', 'f1-measure')}-{row}"
            assert [trained[f"interval-{end}-{key}"] for end in ("low", "high")] == interval
