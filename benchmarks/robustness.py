"""Scores configs on their test text as it is, with typos, in lower case, and with names swapped.

    ASTRAL_DATA=data/conll2003 python benchmarks/robustness.py runs/conll \\
        training_configs/ablations/gc.jsonnet training_configs/conll.jsonnet

It shares its runs with `experiment.py`, given the same folder.
"""

import os
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import experiment
import typer

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.text.document import Document, Sentence, Span

TYPO_SHARE = 0.15
Names = Mapping[str, Sequence[tuple[str, ...]]]


def mistype(coin: random.Random, sentence: Sentence) -> Sentence:
    """In a share of the words of four letters or more, one is dropped, doubled or transposed."""

    def slip(word: str) -> str:
        if len(word) < 4 or not word.isalpha() or coin.random() >= TYPO_SHARE:
            return word
        at = coin.randrange(1, len(word) - 1)
        this, following = word[at : at + 2]
        middle = coin.choice([following, this + this + following, following + this])
        return word[:at] + middle + word[at + 2 :]

    return replace(sentence, words=tuple(map(slip, sentence.words)))


def lower(sentence: Sentence) -> Sentence:
    return replace(sentence, words=tuple(map(str.lower, sentence.words)))


def swap_names(coin: random.Random, names: Names, sentence: Sentence) -> Sentence:
    """Each entity becomes another of its type, drawn from the distinct ones in the same file."""
    words: list[str] = []
    spans, done = [], 0
    for span in sentence.spans:
        name = coin.choice(names[span.label])
        words += sentence.words[done : span.start]
        spans.append(Span(len(words), len(words) + len(name), span.label))
        words += name
        done = span.end
    return Sentence((*words, *sentence.words[done:]), tuple(spans))


def write_versions(test: Path, out: Path) -> dict[str, Path]:
    documents, coin, found = read_corpus(test).documents, random.Random(0), defaultdict(set)
    for sentence in (sentence for document in documents for sentence in document.sentences):
        for span in sentence.spans:
            found[span.label].add(sentence.words[span.start : span.end])
    names = {label: sorted(each) for label, each in found.items()}
    changes: dict[str, Callable[[Sentence], Sentence]] = {
        "typos": partial(mistype, coin),
        "lower-case": lower,
        "swapped-names": partial(swap_names, coin, names),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, change in changes.items():
        changed = [Document.from_sentences(map(change, each.sentences)) for each in documents]
        write_corpus(changed, out / f"{name}.jsonl", "tokens")
    return {name: out / f"{name}.jsonl" for name in changes}


def main(
    out: Annotated[Path, typer.Argument(help="The folder for the runs.")],
    configs: Annotated[list[str], typer.Argument(help="Each FILE, or 'FILE{setting: value}'.")],
    seeds: Annotated[int, typer.Option(min=1, help="Use seeds 1 to this.")] = 3,
) -> None:
    """Score configs on damaged copies of their test text."""
    data = os.environ.get("ASTRAL_DATA")
    if not data or not (test := find_splits(data).test):
        sys.exit("error: set ASTRAL_DATA to a folder of train, dev and test files")
    versions, rows = write_versions(test, out), []
    for config in configs:
        results = []
        for seed in range(1, seeds + 1):
            result = experiment.run(config, seed, out)
            archive = experiment.open_run(experiment.folder(config, seed, out))
            scores = {
                name: experiment.scores_on(archive, path)["f1-measure-overall"]
                for name, path in versions.items()
            }
            results.append(replace(result, metrics=result.metrics | scores))
        columns = (experiment.score(results, name) for name in (experiment.TEST_F1, *versions))
        rows.append([config, seeds, *columns])
    experiment.print_table(["config", "seeds", "as it is", *versions], rows)


if __name__ == "__main__":
    typer.run(main)
