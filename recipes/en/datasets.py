"""From the upstream files to the folders that training reads."""

import random
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from astral_allennlp.corpus.datasets import Dataset
from recipes.en.casing import recased_copies
from recipes.en.convention import TYPES
from recipes.en.corpora import CORPORA
from recipes.en.layouts import Names, lay_out
from recipes.en.swaps import swapped_copies
from recipes.passages import Passage, Splits, write_passages

_LAYOUT_PASSAGES = 1000
_SWAPPED_SENTENCES = 1200
_LOWER_CASE_SHARE = 0.3
# A row of a table has no sentence around it to say what a name is, so lower case is harder there.
_LAYOUTS_LOWER_CASE_SHARE = 0.7


def rearranged(corpora: Mapping[str, Splits], layout_passages: int) -> dict[str, list[Passage]]:
    """The `train` and `dev` passages in which the corpora's names are laid out or swapped."""
    # The other corpora's names are in any case, and often misspelt.
    edited = [p for name in ("redocred", "crossner", "wikigold") for p in corpora[name]["train"]]
    sentences = [sentence for passage in edited for sentence in passage]
    layouts = lay_out(Names.found_in(sentences), random.Random(0))
    swapped = ((sentence,) for sentence in swapped_copies(sentences, random.Random(0)))
    return {
        "train": [*islice(layouts, layout_passages), *islice(swapped, _SWAPPED_SENTENCES)],
        "dev": list(islice(layouts, 20)),
    }


def write_datasets(corpora: Mapping[str, Splits], target: Path) -> list[Dataset]:
    """A folder for each corpus, and one of rearranged text. No test passage is written."""
    corpora = {**corpora, "layouts": rearranged(corpora, _LAYOUT_PASSAGES)}
    for name, splits in corpora.items():
        share = _LAYOUTS_LOWER_CASE_SHARE if name == "layouts" else _LOWER_CASE_SHARE
        copies = recased_copies(splits["train"], share)
        write_passages([*splits["train"], *copies], target / name / "train.conll")
        write_passages(splits["dev"], target / name / "dev.conll")
    known = {corpus.name: corpus.known for corpus in CORPORA}
    return [Dataset(target / name, known.get(name, TYPES)) for name in corpora]
