"""Teaches a model one new type from 200 sentences, and measures what it forgets.

    python benchmarks/new_type.py bc5cdr_devel.tsv eng.testb runs/new-type --start en --test

The sentences are drawn from the first half of BC5CDR, with only its chemicals labelled. CHEM is
scored on later abstracts, beside a model trained from nothing on the same sentences. PER, ORG and
LOC are scored on a file of CoNLL-03, with its own words and sentences, before and after.
A finished run is not trained again, and the features of each file are cached.
"""

import random
import statistics
import sys
from collections.abc import Collection, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from allennlp.common.util import import_module_and_submodules
from allennlp.models.archival import load_archive
from experiment import print_table

from astral_allennlp.analysis.scoring.counts import Counts
from astral_allennlp.archive.location import ARCHIVE_NAME, find_model
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.plugin.backend import AllenNlpBackend
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.training.launch import train_archive

OLD_TYPES = ("PER", "ORG", "LOC")
TRAINING_SENTENCES = 200
#: Parts of BC5CDR's 4,581 sentences.
POOL, DEV, TEST = slice(0, 2300), slice(2400, 2700), slice(3000, 3600)


def write_chemicals(sentences: Sequence[Sentence], path: Path) -> Path:
    documents = []
    for sentence in sentences:
        spans = (replace(s, label="CHEM") for s in sentence.spans if s.label == "Chemical")
        documents.append(Document.from_sentences([sentence.with_spans(spans)]))
    write_corpus(documents, path, "tokens")
    return path


def f1_scores(model: Path, *files: tuple[Path, Collection[str]]) -> list[float]:
    """The model's F1 on each file, over the types given with it."""
    archive = load_archive(model)
    backend = AllenNlpBackend(archive.model.eval(), archive.dataset_reader)
    scores = []
    for path, types in files:
        instances, total = list(archive.dataset_reader.read(path)), Counts()
        for instance, found in zip(instances, backend.predict_instances(instances), strict=True):
            both = instance["metadata"]["sentence"].spans, found.spans
            total += Counts.of(*([s for s in spans if s.label in types] for spans in both))
        scores.append(100 * total.f1)
    return scores


def trained(data: Path, run: Path, start: Path | None, seed: int) -> Path:
    if not (run / "metrics.json").exists():
        with redirect_stdout(sys.stderr):
            train_archive(data, run, None, start, {"seed": seed}, force=True)
    return run / ARCHIVE_NAME


def mean(scores: Sequence[float]) -> str:
    spread = f" ± {statistics.stdev(scores):.2f}" if len(scores) > 1 else ""
    return f"{statistics.mean(scores):.2f}{spread}"


def main(
    bc5cdr: Annotated[Path, typer.Argument(help="BC5CDR's development file.")],
    conll: Annotated[Path, typer.Argument(help="CoNLL-03's dev file, or its test file.")],
    out: Annotated[Path, typer.Argument(help="The folder for the runs.")],
    start: Annotated[str, typer.Option(help="The model to go on from.")] = "en",
    seeds: Annotated[int, typer.Option(min=1, help="Each draws its own sentences.")] = 3,
    every: Annotated[int, typer.Option(min=1, help="Score every nth CoNLL document.")] = 1,
    test: Annotated[bool, typer.Option("--test", help="Score CHEM on the test part.")] = False,
) -> None:
    import_module_and_submodules("astral_allennlp.plugin")
    sentences = [s for document in read_corpus(bc5cdr).documents for s in document.sentences]
    chemicals = write_chemicals(sentences[TEST if test else DEV], out / "chem.jsonl"), ["CHEM"]
    write_corpus(read_corpus(conll).documents[::every], out / "news.conll", "columns")
    news, earlier = (out / "news.conll", OLD_TYPES), find_model(start)

    alone, continued = [], []
    for seed in range(1, seeds + 1):
        drawn = random.Random(seed).sample(sentences[POOL], TRAINING_SENTENCES)
        data = write_chemicals(drawn, out / f"train-{seed}.jsonl")
        alone += f1_scores(trained(data, out / f"alone-{seed}", None, seed), chemicals)
        run = out / f"from-{Path(start).name}-{seed}"
        continued.append(f1_scores(trained(data, run, earlier, seed), news, chemicals))
    old_types, new_type = zip(*continued, strict=True)
    rows = [
        [start, mean(f1_scores(earlier, news)), ""],
        [f"--start {start}", mean(old_types), mean(new_type)],
        ["from nothing", "", mean(alone)],
    ]
    print_table(["model", "PER, ORG and LOC", "CHEM"], rows)


if __name__ == "__main__":
    typer.run(main)
