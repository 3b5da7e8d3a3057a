"""Measures how English is told from other languages: what is refused, the cost, and `auto`.

    python benchmarks/detection.py wnut17/emerging.test.annotated germeval/de_news_dev.tsv

Each FILE is a labelled corpus. Its words are joined by spaces and read as raw text. Every sentence
is a record, or with --documents every document. The cost is that on the records that are tagged.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from astral_allennlp import TaggedText, Tagger, load
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.tagging.languages.parts import find_foreign, is_foreign

ROUNDS = 3


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def read_texts(file: Path, by_document: bool) -> list[str]:
    documents = read_corpus(file).documents
    if by_document:
        return [" ".join(document.words) for document in documents]
    return [" ".join(each.words) for document in documents for each in document.sentences]


def cost_of_detection(unchecked: Tagger, texts: Sequence[str]) -> float:
    """As a share of the time that tagging takes without it. Each time is the least of a few."""
    documents = list(map(unchecked.read, texts))
    tagging = min(cpu_seconds(lambda: list(unchecked.pipe(texts))) for _ in range(ROUNDS))
    detecting = min(cpu_seconds(lambda: list(map(is_foreign, documents))) for _ in range(ROUNDS))
    return detecting / tagging


def compare_auto(texts: Sequence[str]) -> str:
    pairs = zip(load("auto").pipe(texts), load("en", language="en").pipe(texts), strict=True)
    return f"{sum(auto == en for auto, en in pairs):,} of {len(texts):,}"


def main(
    files: list[Path],
    model: str = "en-fast",
    documents: bool = False,
    compare: int = typer.Option(0, help="Tag this many records of each file with auto and en."),
) -> None:
    checked, unchecked = load(model), load(model, language="en")
    first = checked.read("Gestern fuhr sie mit dem Zug.")
    print(
        f"Loading the identifier takes {cpu_seconds(lambda: is_foreign(first)):.2f} CPU seconds.\n"
    )
    print("| File | Records | Refused | `auto` uses `multi` | Cost | `auto` equals `en` |")
    print("|---|---|---|---|---|---|")
    for file in files:
        texts = read_texts(file, documents)
        read = list(map(checked.read, texts))
        kept = [each.text for each in checked.try_to_tag(read) if isinstance(each, TaggedText)]
        refused = len(texts) - len(kept)
        routed = sum(any(find_foreign(each)) for each in read)
        cells = [
            file.name,
            f"{len(texts):,}",
            *(f"{count / len(texts):.2%}" for count in (refused, routed)),
            f"{cost_of_detection(unchecked, kept):.1%}" if len(kept) > refused else "",
            compare_auto(texts[:compare]) if compare else "",
        ]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    typer.run(main)
