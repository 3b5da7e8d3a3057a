"""How time and memory grow with ten times the corpus, the file or the document, and with 73 tags.

    python benchmarks/scale.py data/conll2003 runs/conll runs/lite runs/scale

Each case is the real `allennlp` command, on one thread. Times are the CPU's, and include start-up.
"""

import json
import os
import subprocess
import sys
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import typer
from peers import ONE_THREAD
from speed import CONFIGS, row

from astral_allennlp.corpus.formats import tokens
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.text.document import Document, Sentence


def measure(case: str, words: int, *arguments: object, **variables: str) -> None:
    program = Path(sys.executable).with_name("allennlp")
    command = [program, *map(str, arguments), "--include-package", "astral_allennlp"]
    child = subprocess.Popen(command, stdout=sys.stderr, env=os.environ | ONE_THREAD | variables)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"error: {case} failed")
    seconds = usage.ru_utime + usage.ru_stime
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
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
    measure(case, words, "predict", model / "model.tar.gz", *arguments)


def with_eighteen_types(sentence: Sentence) -> Sentence:
    spans = (
        replace(span, label=f"T{zlib.crc32(sentence.words[span.start].encode()) % 18}")
        for span in sentence.spans
    )
    return replace(sentence, spans=tuple(spans))


def main(
    data: Annotated[Path, typer.Argument(help="CoNLL-03's folder.")],
    model: Annotated[Path, typer.Argument(help="A run of conll.jsonnet, with its cache kept.")],
    lite: Annotated[Path, typer.Argument(help="A run of lite.jsonnet.")],
    out: Annotated[Path, typer.Argument(help="For scratch files.")],
) -> None:
    """Measure how time and memory grow."""
    out.mkdir(parents=True, exist_ok=True)
    documents = read_corpus(find_splits(data).train).documents
    sentences = [sentence for document in documents for sentence in document.sentences]
    row("Case", "Words", "CPU seconds", "µs a word", "Peak GB")
    row(*["---"] * 5)
    for size in (300, 3000):
        records = [document.sentences for document in islice(cycle(documents), size)]
        predict(f"Predict {size:,} records, `lite`", lite, records, out)
    for size in (200, 2000):
        predict(f"Predict one document of {size:,} sentences", model, [sentences[:size]], out)
    train("Train an epoch", documents, out)
    typed = [replace(d, sentences=tuple(map(with_eighteen_types, d.sentences))) for d in documents]
    train("Train an epoch, 73 tags", typed, out)
    train("Train an epoch, the corpus ten times over", documents * 10, out)


if __name__ == "__main__":
    typer.run(main)
