"""Checks that each format is read in linear time, by reading a file and one ten times its size.

    python benchmarks/reading.py runs/reading

The files repeat the samples in fixtures/formats. A ratio near 10 is linear. Times are CPU time.
"""

import gc
import json
import re
import time
from pathlib import Path
from typing import Annotated

import pyarrow.parquet
import typer

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.summary import CorpusSize

SAMPLES = Path(__file__).parent.parent / "fixtures/formats"
#: How many lines on top of a sample are a header, which is not repeated.
HEADER_LINES = {"hipe.tsv": 2, "webanno.tsv": 3}


def repeat(sample: Path, copies: int, folder: Path) -> Path:
    """Writes the sample's content many times over. brat, HIPE and WebAnno remain one document."""
    text, path = sample.read_text(encoding="utf-8"), folder / sample.name
    lines = text.splitlines(keepends=True)
    header = HEADER_LINES.get(sample.name, int(sample.suffix == ".csv"))
    if sample.suffix == ".json":
        content = json.dumps(json.loads(text) * copies)
    else:
        body = "".join(lines[header:])
        content = "".join(lines[:header] + [renumbered(sample, body, n) for n in range(copies)])
    path.write_text(content, encoding="utf-8")
    if sample.suffix == ".ann":
        repeat(sample.with_suffix(".txt"), copies, folder)
    return path


def renumbered(sample: Path, body: str, copy: int) -> str:
    """One copy with ids and offsets of its own, so that it is not taken for a duplicate."""
    numbers = {
        "brat.ann": r"(?<= )\d+\b",
        "label-studio.csv": r"(?<=,1,)\d+",
        "prodigy.jsonl": r'(?<="_input_hash": )\d+',
        "pubtator.pubtator": r"(?m)^\d+",
        "webanno.tsv": r"(?<=\[)\d+",
    }
    if sample.name not in numbers:
        return body + "\n" * (sample.stem == "columns")
    step = len((SAMPLES / "brat.txt").read_text(encoding="utf-8"))
    return re.sub(numbers[sample.name], lambda found: str(int(found[0]) + step * copy), body)


def as_parquet(records: Path) -> Path:
    rows = [json.loads(line) for line in records.read_text(encoding="utf-8").splitlines()]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), records.with_suffix(".parquet"))
    return records.with_suffix(".parquet")


def seconds_to_read(path: Path) -> tuple[float, int]:
    gc.collect()
    start = time.process_time()
    documents = read_corpus(path).documents
    return time.process_time() - start, CorpusSize.of(documents).tokens


def main(
    out: Annotated[Path, typer.Argument(help="For the generated files.")],
    copies: Annotated[int, typer.Option(min=1, help="In the smaller file.")] = 1000,
) -> None:
    """Time each reader at two sizes."""
    samples = [path for path in sorted(SAMPLES.iterdir()) if path.name != "brat.txt"]
    sizes = []
    for size in (1, copies, 10 * copies):  # the first only loads the libraries
        (folder := out / str(size)).mkdir(parents=True, exist_ok=True)
        paths = [repeat(sample, size, folder) for sample in samples]
        sizes.append([*paths, as_parquet(folder / "tokens.jsonl")])
    gc.freeze()
    for paths in zip(*sizes, strict=True):
        _, (small, _), (large, words) = map(seconds_to_read, paths)
        print(f"{paths[0].name:24} {words:9,} words  {large:5.2f} s  ratio {large / small:4.1f}")


if __name__ == "__main__":
    typer.run(main)
