"""Simulates labelling from 100 sentences on, with a corpus's gold labels as the annotator.

    git worktree add ../release 041d488
    python benchmarks/few_labels.py hundred runs/few data/conll data/bc5cdr --release ../release
    python benchmarks/few_labels.py whole runs/few data/conll runs/conll/model.tar.gz

Each corpus is a folder with train and test files. The annotator labels single sentences of the
training file, which lose their documents as they do in a labelling tool. Every result is kept under
the output folder, so a second run goes on from the first.
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import product, zip_longest
from math import inf
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from beside_spacy import run_spacy, write_docbins
from experiment import TEST_F1, print_table
from more_itertools import constrained_batches, flatten, split_into

from astral_allennlp.analysis.scoring.calibration import calibration_error
from astral_allennlp.analysis.scoring.counts import Counts
from astral_allennlp.archive.manifest import Calibrator, read_manifest
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.labelling.active_learning import rank_for_labelling
from astral_allennlp.labelling.calibrating import TaggedGold, calibrated_manifest
from astral_allennlp.labelling.thresholds import CannotPromise, JudgedEntities
from astral_allennlp.loading import load
from astral_allennlp.tagging.calibration import calibrated_score
from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.training.launch import train_archive

SENTENCES = 100
#: `suggest` starts from random sentences, and the labelled words grow by these steps.
ROUNDS = (0.25, 0.5, 0.75, 1.0)
#: The same on the way to a whole corpus, as shares of its words.
SHARES = (0.005, 0.015, 0.04, 0.08, 0.14, 0.2)
PRECISION, SPLITS = 0.95, 10

Result = dict[str, Any]
Seeds = Annotated[int, typer.Option(min=1, help="Each draws its own sentences.")]
Out = Annotated[Path, typer.Argument(help="The folder for the runs.")]
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@dataclass(frozen=True)
class LabellingTask:
    folder: Path
    #: How much of the training file's text is offered to `suggest` and to self-training.
    pool_words: float

    @cached_property
    def train(self) -> Sequence[Document]:
        return read_corpus(find_splits(self.folder).train).documents

    @cached_property
    def test(self) -> Sequence[Document]:
        return read_corpus(find_splits(self.folder).by_name["test"]).documents

    @cached_property
    def pool(self) -> Sequence[Document]:
        shuffled = random.Random(0).sample(self.train, len(self.train))
        parts = constrained_batches(shuffled, self.pool_words, get_len=lambda d: len(d.words))
        return next(parts)


def sentences_of(documents: Sequence[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document.sentences]


def count_words(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def up_to(words: float, first: Sequence[Sentence], more: Any) -> list[Sentence]:
    """`first`, and as many of `more` as bring it nearest to that many words."""
    chosen = list(first)
    for sentence in more:
        if count_words(chosen) + len(sentence.words) / 2 > words:
            break
        chosen.append(sentence)
    return chosen


def write_sentences(sentences: Sequence[Sentence], path: Path) -> Path:
    write_corpus([Document.from_sentences([each]) for each in sentences], path, "tokens")
    return path


def trained(sentences: Sequence[Sentence], run: Path, seed: int, **unlabelled: Any) -> Path:
    """As `astral train` does it, but with no time spent on estimating the score."""
    data = write_sentences(sentences, run.with_suffix(".jsonl"))
    with redirect_stdout(sys.stderr):
        settings = {"seed": seed, "folds": 0}
        return train_archive(data, run, None, None, settings, force=True, **unlabelled)


def cpu_seconds(command: Sequence[Any], folder: Path, **variables: Any) -> float:
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    before = sum(getrusage(RUSAGE_CHILDREN)[:2])
    subprocess.run(
        list(map(str, command)), cwd=folder, env=environment, stdout=sys.stderr, check=True
    )
    return sum(getrusage(RUSAGE_CHILDREN)[:2]) - before


def tagged(model: Path, documents: Sequence[Document]) -> TaggedGold:
    return TaggedGold.by(load(model), [replace(each, cache_features=True) for each in documents])


def f1(gold: TaggedGold) -> float:
    pairs = zip(gold.sentences, gold.found, strict=True)
    return 100 * sum((Counts.of(each.spans, found) for each, found in pairs), Counts()).f1


def expected_error(gold: TaggedGold, calibrator: Calibrator | None) -> float:
    """The expected calibration error. Each sentence's number joins its spans' labels."""
    truth, found = [], []
    for number, (sentence, spans) in enumerate(zip(gold.sentences, gold.found, strict=True)):
        truth += [Span(s.start, s.end, f"{number} {s.label}") for s in sentence.spans]
        for s in spans:
            score = calibrated_score(calibrator, s) if calibrator else s.score
            found.append(Span(s.start, s.end, f"{number} {s.label}", score))
    measured = calibration_error(truth, found)
    return 100 * measured.expected_calibration_error if measured else 0.0


def precision_trials(model: Path, gold: TaggedGold) -> Result:
    """Chooses a threshold on a random half of the documents, and tries it on the other half."""
    manifest = read_manifest(model)
    lengths = [len(document.sentences) for document in gold.documents]
    pairs = list(zip(gold.documents, split_into(gold.found, lengths), strict=True))
    precisions, recalls = [], []
    for seed in range(SPLITS):
        random.Random(seed).shuffle(pairs)
        seen, unseen = (
            TaggedGold([document for document, _ in half], list(flatten(f for _, f in half)))
            for half in (pairs[::2], pairs[1::2])
        )
        try:
            chosen = calibrated_manifest(manifest, seen, "precision", PRECISION)
        except CannotPromise:
            continue
        judged = JudgedEntities.of(unseen.documents, unseen.found, chosen.calibration)
        threshold = max(chosen.thresholds.values())
        precisions.append(judged.proportions("precision", [threshold])[0].value)
        recalls.append(100 * judged.proportions("recall", [threshold])[0].value)
    held = sum(precision >= PRECISION for precision in precisions)
    return {"promised": len(precisions), "held": held, "recalls": recalls}


def trustworthiness(model: Path, corpus: LabellingTask) -> Result:
    gold, manifest = tagged(model, corpus.test), read_manifest(model)
    return {
        "f1": f1(gold),
        "raw_error": expected_error(gold, None),
        "error": expected_error(gold, manifest.calibration),
        **precision_trials(model, gold),
    }


def by_default(corpus: LabellingTask, drawn: Sequence[Sentence], run: Path, seed: int) -> Result:
    """The command itself, in a new process with an empty feature cache, so its time is whole."""
    data = write_sentences(drawn, run.with_suffix(".jsonl"))
    with TemporaryDirectory() as empty:
        command = ["astral", "train", data, "-o", run, "--force"]
        seconds = cpu_seconds(command, run.parent, ASTRAL_SEED=seed, ASTRAL_CACHE=empty)
    estimate = read_manifest(run).scores["cross_validation"]
    printed = {"estimate": estimate.f1, "interval": estimate.f1_interval, "seconds": seconds}
    return printed | trustworthiness(run, corpus)


def by_release(
    release: Path, corpus: LabellingTask, drawn: Sequence[Sentence], run: Path, seed: int
) -> Result:
    data = write_sentences(drawn, run.with_suffix(".jsonl"))
    command = ["allennlp", "train", "training_configs/conll.jsonnet", "-s", run, "--force"]
    command += ["--include-package", "astral_allennlp"]
    cpu_seconds(command, release, PYTHONPATH=release, ASTRAL_DATA=data, ASTRAL_SEED=seed)
    gold = tagged(run / "model.tar.gz", corpus.test)
    return {"f1": f1(gold), "error": expected_error(gold, None)}


def by_spacy(corpus: LabellingTask, drawn: Sequence[Sentence], run: Path, seed: int) -> Result:
    """It trains on all the sentences, and keeps the weights that fit them best."""
    for split, own in {"train": drawn, "dev": drawn, "test": sentences_of(corpus.test)}.items():
        write_sentences(own, run / "data" / f"{split}.jsonl")
    write_docbins(run / "data", run)
    return {"f1": 100 * run_spacy(run, "en", seed, epochs=16).metrics[TEST_F1]}


def with_unlabelled(
    corpus: LabellingTask, drawn: Sequence[Sentence], run: Path, seed: int
) -> Result:
    texts = [{"sentences": [s.words for s in document.sentences]} for document in corpus.pool]
    return {"f1": f1(tagged(trained(drawn, run, seed, unlabelled=texts), corpus.test))}


def suggested(
    model: Path, corpus: LabellingTask, labelled: Sequence[Sentence], words: float, seed: int
) -> list[Sentence]:
    """The labelled sentences, and those that `suggest` ranks first, up to that many words."""
    documents = [replace(document, cache_features=True) for document in corpus.pool]
    predictions = flatten(load(model, n_best=1).predict(documents))
    done = {sentence.words for sentence in labelled}
    pairs = zip(sentences_of(documents), predictions, strict=True)
    sentences, own = zip(*(pair for pair in pairs if pair[0].words not in done), strict=True)
    return up_to(words, labelled, (sentences[i] for i in rank_for_labelling(sentences, own, seed)))


def by_suggest(corpus: LabellingTask, drawn: Sequence[Sentence], run: Path, seed: int) -> Result:
    labelled = up_to(ROUNDS[0] * count_words(drawn), [], drawn)
    for share in ROUNDS[1:]:
        model = trained(labelled, run, seed)
        labelled = suggested(model, corpus, labelled, share * count_words(drawn), seed)
    return {"f1": f1(tagged(trained(labelled, run, seed), corpus.test)), "sentences": len(labelled)}


def kept(path: Path, measure: Callable[..., Result], *arguments: Any) -> Result:
    """The stored result, or else a new one, which is stored."""
    if not path.exists():
        result = measure(*arguments)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result))
    return json.loads(path.read_text())


def spread(values: Sequence[float]) -> str:
    return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def describe_promises(results: Sequence[Result]) -> str:
    held, promised = (sum(each[key] for each in results) for key in ("held", "promised"))
    recall = (
        f", recall {fmean(flatten(each['recalls'] for each in results)):.0f}" if promised else ""
    )
    return f"{held} of {promised}{recall}; {SPLITS * len(results) - promised} refused"


@app.callback()
def load_each_encoder_once() -> None:
    """Simulates labelling, with a corpus's gold labels as the annotator."""
    Pretrained.load = cache(Pretrained.load)


@app.command()
def hundred(
    out: Out,
    folders: Annotated[list[Path], typer.Argument(help="The corpora.")],
    release: Annotated[Path | None, typer.Option(help="A checkout of an earlier release.")] = None,
    seeds: Seeds = 3,
    pool_words: Annotated[int, typer.Option(help="Of unlabelled text.")] = 30_000,
    only: Annotated[list[str] | None, typer.Option(help="A row to run. Repeatable.")] = None,
) -> None:
    """Train on 100 random sentences in each way, and on as many words chosen by `suggest`."""
    ways: dict[str, Callable[..., Result]] = {
        "spacy": by_spacy,
        **({"release": partial(by_release, release.resolve())} if release else {}),
        "default": by_default,
        "unlabelled": with_unlabelled,
        "suggest": by_suggest,
    }
    ways = {name: way for name, way in ways.items() if name in (only or ways)}
    results: dict[str, dict[str, list[Result]]] = {name: {} for name in ways}
    for corpus in (LabellingTask(folder, pool_words) for folder in folders):
        for seed, (name, way) in product(range(1, seeds + 1), ways.items()):
            drawn = random.Random(seed).sample(sentences_of(corpus.train), SENTENCES)
            run = out.resolve() / corpus.folder.name / f"{name}-{seed}"
            result = kept(run.with_suffix(".json"), way, corpus, drawn, run, seed)
            results[name].setdefault(corpus.folder.name, []).append(result)

    def row(title: str, name: str, key: str) -> list[str]:
        values = [[each[key] for each in runs] for runs in results[name].values()]
        return [title, *map(spread, values), spread(list(map(fmean, zip(*values, strict=True))))]

    rows = [row(f"F1, {name}", name, "f1") for name in ways]
    if "release" in ways:
        rows.append(row("Calibration error, release", "release", "error"))
    if "default" in ways:
        runs = [*results["default"].values(), list(flatten(results["default"].values()))]
        holds = [
            [r["interval"][0] <= r["f1"] / 100 <= r["interval"][1] for r in own] for own in runs
        ]
        rows += [
            row("Calibration error, uncalibrated", "default", "raw_error"),
            row("Calibration error", "default", "error"),
            row("CPU seconds", "default", "seconds"),
            ["Interval holds test F1", *(f"{sum(own)} of {len(own)}" for own in holds)],
            [f"Precision {PRECISION} holds", *map(describe_promises, runs)],
        ]
    print_table(["", *(folder.name for folder in folders), "all"], rows)


@app.command()
def whole(
    out: Out,
    folder: Annotated[Path, typer.Argument(help="The corpus.")],
    model: Annotated[Path, typer.Argument(help="A model that was trained on all of it.")],
    seeds: Seeds = 3,
) -> None:
    """Judge a model's scores, and find how few of its words `suggest` needs to come within 1 F1."""
    corpus, out = LabellingTask(folder, inf), out.resolve() / folder.name
    full = kept(out / "whole.json", trustworthiness, model, corpus)
    header = ["F1", "calibration error", "uncalibrated", f"precision {PRECISION} holds"]
    figures = (f"{full[key]:.2f}" for key in ("f1", "error", "raw_error"))
    print_table(header, [[*figures, describe_promises([full])]])

    def climb(seed: int) -> Result:
        sentences, run = sentences_of(corpus.train), out / f"share-{seed}"
        words, scores = count_words(sentences), {}
        labelled = up_to(
            SHARES[0] * words, [], random.Random(seed).sample(sentences, len(sentences))
        )
        for share, following in zip_longest(SHARES, SHARES[1:]):
            latest = trained(labelled, run, seed)
            scores[f"{share:.1%}"] = score = f1(tagged(latest, corpus.test))
            print(f"seed {seed}, {share:.1%} of the words: {score:.2f}", file=sys.stderr)
            if score >= full["f1"] - 1 or following is None:
                break
            labelled = suggested(latest, corpus, labelled, following * words, seed)
        return scores

    climbs = [kept(out / f"share-{seed}.json", climb, seed) for seed in range(1, seeds + 1)]
    shares = list(max(climbs, key=len))
    rows = ([seed, *(f"{each:.2f}" for each in own.values())] for seed, own in enumerate(climbs, 1))
    print_table(["seed", *shares], rows)


if __name__ == "__main__":
    app()
