"""Trains the nested model, our flat one and spaCy's `spancat` on the same splits, and scores test.

    astral split litbank/entities/brat data/litbank
    python benchmarks/nested.py score data/litbank runs/litbank
    python benchmarks/nested.py speed data/litbank runs/litbank

spaCy starts from nothing, with the config that `spacy init config` gives for a CPU. Its suggester
is widened from 3 words to the length that covers 95% of the training entities.
"""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Annotated

import experiment
import numpy
import spacy
import typer
from beside_spacy import train_spacy
from few_labels import Result, kept, sentences_of, spread, tagged
from spacy.tokens import Doc, DocBin

from astral_allennlp.analysis.scoring.counts import Counts, inner_spans
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.loading import load
from astral_allennlp.text.document import Document, Sentence, Span, split_nested

CONFIGS = Path(__file__).parent.parent / "training_configs"
OURS = {"nested": f"{CONFIGS}/nested.jsonnet", "flat": f"{CONFIGS}/conll.jsonnet"}
COLUMNS = {
    "f1": "F1, all spans",
    "inner_precision": "inner precision",
    "inner_recall": "inner recall",
    "outermost_f1": "F1, outermost alone",
}

Data = Annotated[Path, typer.Argument(help="A folder of train, dev and test files.")]
Out = Annotated[Path, typer.Argument(help="The folder for the runs.")]
Settings = Annotated[str, typer.Option(help="A Jsonnet object, for both of our configs.")]
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def read_split(data: Path, split: str) -> Sequence[Document]:
    return read_corpus(find_splits(data).by_name[split]).documents


def scores(gold: Sequence[Sentence], found: Sequence[Sequence[Span]]) -> Result:
    """As `astral score` gives them: the last without `--nested`, and the others with it."""
    every, inner, outermost = Counts(), Counts(), Counts()
    for sentence, spans in zip(gold, found, strict=True):
        own = inner_spans(sentence.all_spans, spans)
        every += Counts.of(sentence.all_spans, spans)
        inner += Counts.of(own.intersection(sentence.all_spans), own.intersection(spans))
        outermost += Counts.of(sentence.spans, split_nested(spans)[0])
    figures = every.f1, inner.precision, inner.recall, outermost.f1
    return {name: 100 * figure for name, figure in zip(COLUMNS, figures, strict=True)}


def by_ours(config: str, data: Path, out: Path, seed: int) -> Result:
    experiment.run(config, seed, out, dev_only=True)
    gold = tagged(experiment.folder(config, seed, out), read_split(data, "test"))
    return scores(gold.sentences, gold.found)


def write_span_groups(sentences: Sequence[Sentence], path: Path) -> None:
    """Given no spaces, spaCy keeps the corpus's own words."""
    docs, vocab = DocBin(), spacy.blank("en").vocab
    for sentence in sentences:
        doc = Doc(vocab, list(sentence.words))
        doc.spans["sc"] = [
            spacy.tokens.Span(doc, s.start, s.end, s.label) for s in sentence.all_spans
        ]
        docs.add(doc)
    docs.to_disk(path)


def by_spancat(data: Path, out: Path, seed: int, epochs: int) -> Result:
    for split in "train", "dev":
        write_span_groups(sentences_of(read_split(data, split)), out / f"{split}.spacy")
    train, test = (sentences_of(read_split(data, split)) for split in ("train", "test"))
    lengths = [span.end - span.start for sentence in train for span in sentence.all_spans]
    widest = max(3, int(numpy.quantile(lengths, 0.95, method="higher")))
    sizes = {"components.spancat.suggester.sizes": list(range(1, widest + 1))}
    overrides = {**sizes, "training.eval_frequency": 200}
    nlp = spacy.load(train_spacy(out, "spancat", "en", seed, epochs, overrides))
    found = []
    for doc in nlp.pipe(Doc(nlp.vocab, list(sentence.words)) for sentence in test):
        group = doc.spans["sc"]
        ranked = sorted(zip(group, group.attrs["scores"], strict=True), key=lambda pair: -pair[1])
        found.append([Span(span.start, span.end, span.label_) for span, _ in ranked])
    return scores(test, found)


@app.command()
def score(
    data: Data,
    out: Out,
    seeds: Annotated[int, typer.Option(min=1, help="Use seeds 1 to this.")] = 3,
    settings: Settings = "",
    spacy_epochs: Annotated[int, typer.Option(min=1, help="The most that it may take.")] = 10,
    only: Annotated[list[str] | None, typer.Option(help="A row to run. Repeatable.")] = None,
) -> None:
    """Score every span, the inner ones and the outermost."""
    os.environ["ASTRAL_DATA"] = str(data)
    out.mkdir(parents=True, exist_ok=True)

    def result(name: str, seed: int) -> Result:
        if name in OURS:
            return by_ours(OURS[name] + settings, data, out, seed)
        return kept(out / f"spancat-{seed}.json", by_spancat, data, out, seed, spacy_epochs)

    rows = []
    for name in only or (*OURS, "spancat"):
        results = [result(name, seed) for seed in range(1, seeds + 1)]
        rows.append([name, *(spread([each[column] for each in results]) for column in COLUMNS)])
    experiment.print_table(["", *COLUMNS.values()], rows)


@app.command()
def speed(
    data: Data,
    out: Out,
    settings: Settings = "",
    rounds: Annotated[int, typer.Option(min=1)] = 5,
    words: Annotated[int, typer.Option(min=1, help="In each round.")] = 4000,
) -> None:
    """Race the first seed's two models on the raw text of test, with nothing cached."""
    texts, total = [], 0
    for document in read_split(data, "test"):
        if total < words:
            texts.append(document.text)
            total += len(document.words)
    taggers = {name: load(experiment.folder(OURS[name] + settings, 1, out)) for name in OURS}
    rates: dict[str, list[float]] = {name: [] for name in OURS}
    for number in range(1 + rounds):  # the first warms up
        for name in sorted(OURS, reverse=number % 2 == 0):
            start = time.process_time()
            list(taggers[name].pipe(texts))
            rates[name].append(total / (time.process_time() - start))
    nested, flat = (rates[name][1:] for name in OURS)
    ratios = [a / b for a, b in zip(nested, flat, strict=True)]
    row = [f"{median(nested):,.0f}", f"{median(flat):,.0f}", f"{median(ratios):.2f}"]
    header = ["nested, words/s", "flat, words/s", "ratio", "range"]
    experiment.print_table(header, [[*row, f"{min(ratios):.2f} to {max(ratios):.2f}"]])


if __name__ == "__main__":
    app()
