"""Compares our sentence splitter with others on accuracy, on the names that it cuts, and on speed.

    pip install pysbd syntok blingfire sentencex
    python benchmarks/sentences.py GUM_FOLDER UNER_EWT_FOLDER [--part dev]

Each corpus's sentences are joined back into raw text. The rules were tuned on `dev`: every other
GUM document, and EWT's dev file. `test` is the rest. GUM keeps its paragraphs, and EWT marks none.
A splitter is given one paragraph at a time, and only the boundaries inside paragraphs are scored.
The second table has the same paragraphs wrapped at 72 columns, and their names set out as lists.
Last comes a check that our time is linear, on texts that repeat a few characters.
"""

import re
import textwrap
import time
import timeit
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path

import blingfire
import pysbd
import sentencex
import spacy
import typer
from syntok import segmenter

from astral_allennlp.text.tokeniser import Tokeniser

Splitter = Callable[[str], Iterable[str]]

REPEATED = ["🇳🇴", "👩\u200d", "(", ".", "a.", "a@", "<a ", "&a", "x.org/", "A\n", "\t|"]


@dataclass
class Paragraph:
    """Positions count the characters that are not whitespace, which every splitter keeps."""

    sentences: list[str] = field(default_factory=list)
    #: Each name's (start, end).
    names: list[tuple[int, int]] = field(default_factory=list)
    #: Each name as it is written.
    written_names: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def add(self, sentence: str, words: list[str], spans: list[tuple[int, int]]) -> None:
        if "".join(words) == "".join(sentence.split()):
            edges = list(accumulate(map(len, words), initial=len("".join(self.text.split()))))
            self.names += [(edges[start], edges[end]) for start, end in spans]
            self.written_names += [" ".join(words[start:end]) for start, end in spans]
        self.sentences.append(sentence)


def read_paragraphs(path: Path) -> Iterator[Paragraph]:
    """A name is an entity in EWT, and in GUM an unbroken run of proper nouns."""
    paragraph = Paragraph()
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        if re.search(r"^# new(doc|par)", block, re.MULTILINE) and paragraph.sentences:
            yield paragraph
            paragraph = Paragraph()
        rows = [row.split("\t") for row in block.splitlines() if re.match(r"\d+\t", row)]
        if path.suffix == ".conllu":
            tags, name = "".join("N" if row[3] == "PROPN" else "O" for row in rows), "N+"
        else:
            tags, name = "".join(row[2][0] for row in rows), "BI*"
        [sentence] = re.findall(r"^# text = (.*)", block, re.MULTILINE)
        spans = [found.span() for found in re.finditer(name, tags)]
        paragraph.add(sentence, [row[1] for row in rows], spans)
    yield paragraph


def make_splitters() -> dict[str, Splitter]:
    ours, rules, nlp = Tokeniser(), pysbd.Segmenter(), spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return {
        "ours": lambda text: ("".join(each.words) for each in ours(text).sentences),
        "pySBD": rules.segment,
        "spaCy's sentencizer": lambda text: (each.text for each in nlp(text).sents),
        "syntok": lambda text: (
            "".join(token.spacing + token.value for token in sentence)
            for paragraph in segmenter.analyze(text)
            for sentence in paragraph
        ),
        "Bling Fire": lambda text: blingfire.text_to_sentences(text).split("\n"),
        "sentencex": lambda text: sentencex.segment("en", text),
    }


def boundaries(sentences: Iterable[str]) -> set[int]:
    lengths = (len("".join(sentence.split())) for sentence in sentences)
    return set(list(accumulate(filter(None, lengths)))[:-1])


def measure(split: Splitter, paragraphs: list[Paragraph], width: int = 0) -> list[str]:
    """Precision, recall, F1, names cut, and CPU microseconds a word."""
    texts = [paragraph.text for paragraph in paragraphs]
    if width:
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        texts = list(map(wrapper.fill, texts))
    list(split("Whatever is loaded lazily, load it now."))
    start = time.process_time()
    outputs = [list(split(text)) for text in texts]
    seconds = time.process_time() - start

    right = predicted = expected = cut = 0
    for paragraph, output in zip(paragraphs, outputs, strict=True):
        found, gold = boundaries(output), boundaries(paragraph.sentences)
        right += len(found & gold)
        predicted += len(found)
        expected += len(gold)
        cut += sum(any(start < at < end for at in found) for start, end in paragraph.names)
    shares = right / predicted, right / expected, 2 * right / (predicted + expected)
    words = sum(len(text.split()) for text in texts)
    return [*(f"{100 * share:.1f}" for share in shares), str(cut), f"{1e6 * seconds / words:.1f}"]


def as_lists(paragraphs: list[Paragraph], length: int = 5) -> list[list[str]]:
    names = [name for paragraph in paragraphs for name in paragraph.written_names]
    return [names[start : start + length] for start in range(0, len(names), length)]


def count_joined(split: Splitter, lists: list[list[str]]) -> int:
    """How many line breaks between two names end no sentence."""
    return sum(len(boundaries(names) - boundaries(split("\n".join(names)))) for names in lists)


def growth(unit: str, repeats: int = 3000) -> float:
    """How many times as long we take over ten times as many repeats: 10 is linear."""
    seconds = []
    for text in (unit * repeats, unit * repeats * 10):
        timer = timeit.Timer(partial(Tokeniser(), text), timer=time.process_time)
        seconds.append(min(timer.repeat(3, number=1)))
    return seconds[1] / seconds[0]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main(gum: Path, ewt: Path, part: str = "test") -> None:
    files = {
        "GUM": sorted(gum.glob("*.conllu"))[part == "test" :: 2],
        "EWT": [ewt / f"en_ewt-ud-{part}.iob2"],
    }
    corpora = {
        name: [paragraph for path in paths for paragraph in read_paragraphs(path)]
        for name, paths in files.items()
    }
    splitters = make_splitters()
    print_row("Corpus", "Splitter", "Precision", "Recall", "F1", "Names cut", "µs a word")
    for corpus, paragraphs in corpora.items():
        for name, split in splitters.items():
            print_row(corpus, name, *measure(split, paragraphs))

    both = corpora["GUM"] + corpora["EWT"]
    lists = as_lists(both)
    print(f"\n{sum(map(len, lists))} names, in {len(lists)} lists")
    print_row("Splitter", "F1, wrapped", "Names cut, wrapped", "Names joined, listed")
    for name, split in splitters.items():
        _, _, f1, cut, _ = measure(split, both, width=72)
        print_row(name, f1, cut, count_joined(split, lists))

    slowest, unit = max((growth(unit), unit) for unit in REPEATED)
    print(f"\nTen times as many repeats take at most {slowest:.0f} times as long ({unit!r}).")


if __name__ == "__main__":
    typer.run(main)
