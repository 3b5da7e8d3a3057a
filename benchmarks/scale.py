"""How time and memory grow with ten times the corpus or the document, and with 73 tags.

    python benchmarks/scale.py data/conll2003 runs/conll runs/scale

Each case is the real `allennlp` command, on one thread. Times are the CPU's, and include start-up.
"""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from peers import row, run_command
from speed import CONFIGS

from astral_allennlp.corpus.formats import tokens
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.text.document import Document, Sentence


def measure(case: str, words: int, *arguments: object, **variables: str) -> None:
    cost, _ = run_command(
        "allennlp", *arguments, "--include-package", "astral_allennlp", **variables
    )
    seconds, gigabytes = cost.seconds, cost.peak_megabytes / 1000
    row(case, f"{words:,}", f"{seconds:.0f}", f"{1e6 * seconds / words:,.0f}", f"{gigabytes:.2f}")


def write(path: Path, records: Iterable[object]) -> Path:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def train(case: str, documents: Sequence[Document], out: Path) -> None:
    data = write(out / "train.jsonl", tokens.write(documents, "BIO"))
    overrides = json.dumps({"trainer.num_epochs": 1, "validation_data_path": None})
    config = CONFIGS / "ablations/basic.jsonnet"
    arguments = "train", config, "-s", out / "run", "--force", "-o", overrides
    measure(case, sum(len(d.words) for d in documents), *arguments, ASTRAL_DATA=str(data))


def predict(case: str, model: Path, documents: Sequence[Sequence[Sentence]], out: Path) -> None:
    records = ({"sentences": [sentence.words for sentence in each]} for each in documents)
    arguments = write(out / "in.jsonl", records), "--output-file", out / "out.jsonl", "--silent"
    words = sum(len(sentence.words) for each in documents for sentence in each)
    measure(case, words, "predict", model / "model.tar.gz", *arguments, "--force")


def with_eighteen_types(sentence: Sentence) -> Sentence:
    spans = (
        replace(span, label=f"T{zlib.crc32(sentence.words[span.start].encode()) % 18}")
        for span in sentence.spans
    )
    return replace(sentence, spans=tuple(spans))


def main(
    data: Annotated[Path, typer.Argument(help="CoNLL-03's folder.")],
    model: Annotated[Path, typer.Argument(help="A run of conll.jsonnet, with its cache kept.")],
    out: Annotated[Path, typer.Argument(help="For scratch files.")],
) -> None:
    """Measure how time and memory grow."""
    out.mkdir(parents=True, exist_ok=True)
    documents = read_corpus(find_splits(data).train).documents
    sentences = [sentence for document in documents for sentence in document.sentences]
    row("Case", "Words", "CPU seconds", "µs a word", "Peak GB")
    row(*["---"] * 5)
    for size in (200, 2000):
        predict(f"Predict one document of {size:,} sentences", model, [sentences[:size]], out)
    train("Train an epoch", documents, out)
    typed = [replace(d, sentences=tuple(map(with_eighteen_types, d.sentences))) for d in documents]
    train("Train an epoch, 73 tags", typed, out)
    train("Train an epoch, the corpus ten times over", documents * 10, out)


if __name__ == "__main__":
    typer.run(main)
