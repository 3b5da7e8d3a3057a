"""From the upstream files to the folders that training reads."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from astral_allennlp.corpus.datasets import Dataset
from astral_allennlp.corpus.schemes import write_tags
from recipes.en.casing import recased_copies
from recipes.en.convention import TYPES, relabel
from recipes.en.corpora import CORPORA, Corpus
from recipes.en.download import fetch
from recipes.en.layouts import Names, lay_out
from recipes.en.splits import split
from recipes.en.swaps import swapped_copies
from recipes.en.words import Passage, passages, retokenise

_LAYOUT_PASSAGES = 1000
_SWAPPED_SENTENCES = 1200
_LOWER_CASE_SHARE = 0.3
# A row of a table has no sentence around it to say what a name is, so lower case is harder there.
_LAYOUTS_LOWER_CASE_SHARE = 0.7

#: Passages, by corpus and then by split.
Converted = Mapping[str, Mapping[str, Sequence[Passage]]]


def convert(corpus: Corpus, folder: Path) -> dict[str, list[Passage]]:
    """The corpus's `train`, `dev` and `test` passages, in our words and our convention."""
    documents = []
    for path in fetch(corpus, folder):
        for document in corpus.read(path):
            sentences = [relabel(retokenise(s), corpus.labels, corpus.known) for s in document]
            documents.append(list(islice(passages(sentences), corpus.max_passages)))
    return split(documents)


def rearranged(converted: Converted, layout_passages: int) -> dict[str, list[Passage]]:
    """The `train` and `dev` passages in which the corpora's names are laid out or swapped."""
    # The other corpora's names are in any case, and often misspelt.
    edited = [p for name in ("redocred", "crossner", "wikigold") for p in converted[name]["train"]]
    sentences = [sentence for passage in edited for sentence in passage]
    layouts = lay_out(Names.found_in(sentences), random.Random(0))
    swapped = ((sentence,) for sentence in swapped_copies(sentences, random.Random(0)))
    return {
        "train": [*islice(layouts, layout_passages), *islice(swapped, _SWAPPED_SENTENCES)],
        "dev": list(islice(layouts, 20)),
    }


def write_datasets(converted: Converted, target: Path) -> list[Dataset]:
    """A folder for each corpus, and one of rearranged text. No test passage is written."""
    converted = {**converted, "layouts": rearranged(converted, _LAYOUT_PASSAGES)}
    for name, splits in converted.items():
        share = _LAYOUTS_LOWER_CASE_SHARE if name == "layouts" else _LOWER_CASE_SHARE
        copies = recased_copies(splits["train"], share)
        write_passages([*splits["train"], *copies], target / name / "train.conll")
        write_passages(splits["dev"], target / name / "dev.conll")
    known = {corpus.name: corpus.known for corpus in CORPORA}
    return [Dataset(target / name, known.get(name, TYPES)) for name in converted]


def write_passages(labelled: Iterable[Passage], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for passage in labelled:
            file.write("-DOCSTART-\tO\n\n")
            for sentence in passage:
                # Unlike BIO, BIOES says where an entity ends even beside an unknown word.
                rows = zip(sentence.words, write_tags(sentence, "BIOES"), strict=True)
                file.write("".join(f"{word}\t{tag}\n" for word, tag in rows) + "\n")
