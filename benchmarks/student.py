"""Distils a CoNLL-03 teacher on Reuters and Wikipedia text, and scores each seed's student.

    astral train data/conll2003 -o runs/teacher
    PYTHONPATH=. python benchmarks/student.py runs/teacher data/conll2003 reuters.jsonl.gz \\
        corpora runs/students

The stories are gzipped JSON Lines of Reuters-21578, each with a `text`. `corpora` is the folder
that `make en-fast` reads. The word vectors are those of spaCy's `en_core_web_lg`.
"""

import json
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated

import typer

from astral_allennlp.text.tokeniser import Tokeniser
from astral_allennlp.training.student.distillation import distill
from recipes.en.corpora import CORPORA, convert
from recipes.en.student_inputs import read_texts, sample, wikipedia_paragraphs, write_vectors

STORIES, PARAGRAPHS = 898, 1487
WIKIPEDIA_CORPORA = "redocred", "crossner", "wikigold"
VECTOR_DIM = 128


def write_text(reuters: Path, corpora: Path, target: Path) -> None:
    """The labels of the three corpora are not used."""
    stories = (text for text in read_texts(reuters) if " vs " not in text)  # no earnings tables
    passages = [Tokeniser()(text).sentences for text in wikipedia_paragraphs(corpora, PARAGRAPHS)]
    for corpus in CORPORA:
        if corpus.name in WIKIPEDIA_CORPORA:
            passages += corpus.prepare(corpora, convert)["train"]
    records: list[object] = [{"text": text} for text in sample(stories, STORIES)]
    records += [{"sentences": [sentence.words for sentence in each]} for each in passages]
    target.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def main(
    teacher: Path,
    data: Annotated[Path, typer.Argument(help="CoNLL-03's folder.")],
    reuters: Path,
    corpora: Path,
    out: Annotated[Path, typer.Argument(help="The folder for the runs.")],
    seeds: Annotated[int, typer.Option(min=1)] = 3,
    epochs: Annotated[int, typer.Option(min=1)] = 6,
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    text, vectors = out / "text.jsonl", out / "vectors.txt"
    if not text.exists():
        write_vectors(vectors, VECTOR_DIM, lambda word: word[0].isupper() and " " not in word)
        write_text(reuters, corpora, text)
    scores = []
    for seed in range(1, seeds + 1):
        settings = {"seed": seed, "epochs": epochs, "vectors": vectors, "vector_dim": VECTOR_DIM}
        run = out / f"seed-{seed}"
        result = distill(
            teacher, [text], run, [str(data)], settings=settings, precision="int8", force=True
        )
        print(f"Seed {seed}\n{result}", flush=True)
        scores.append(100 * result.f1["student"].value)
    spread = f" ± {stdev(scores):.2f}" if seeds > 1 else ""
    print(f"Test F1: {mean(scores):.2f}{spread} ({', '.join(f'{each:.2f}' for each in scores)})")


if __name__ == "__main__":
    typer.run(main)
