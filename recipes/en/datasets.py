"""From the corpora and the templates to the folders that training reads."""

import random
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from astral_allennlp.corpus.datasets import Dataset
from recipes.en.casing import recased_copies
from recipes.en.convention import TYPES
from recipes.en.corpora import CORPORA
from recipes.en.generated import (
    edited_sentences,
    everyday_texts,
    news_items,
    read_templates,
    tables,
)
from recipes.en.swaps import swapped_copies
from recipes.passages import Passage, Splits, write_passages

_TABLES, _NEWS_ITEMS, _EVERYDAY_TEXTS, _SWAPPED_SENTENCES = 1200, 1600, 6000, 1200
# Few, since such text is too easy to calibrate scores on.
_GENERATED_DEV_TEXTS = 50
_LOWER_CASE_SHARE = 0.4
# A row of a table has no sentence around it to say what a name is, so lower case is harder there.
_REARRANGED_LOWER_CASE_SHARE = 0.7


def swapped_passages(corpora: Mapping[str, Splits]) -> list[Passage]:
    copies = swapped_copies(edited_sentences(corpora), random.Random(0))
    return [(sentence,) for sentence in islice(copies, _SWAPPED_SENTENCES)]


def write_datasets(corpora: Mapping[str, Splits], target: Path) -> list[Dataset]:
    """A folder for each corpus, and one of generated text. No test passage is written."""
    for name, splits in corpora.items():
        copies = recased_copies(splits["train"], _LOWER_CASE_SHARE)
        write_passages([*splits["train"], *copies], target / name / "train.conll")
        write_passages(splits["dev"], target / name / "dev.conll")
    groups = read_templates(corpora)
    rearranged = [
        *islice(tables(groups), _TABLES),
        *islice(news_items(groups), _NEWS_ITEMS),
        *swapped_passages(corpora),
    ]
    everyday = everyday_texts(groups)
    generated = [
        *rearranged,
        *recased_copies(rearranged, _REARRANGED_LOWER_CASE_SHARE),
        *islice(everyday, _EVERYDAY_TEXTS),
    ]
    write_passages(generated, target / "generated/train.conll")
    write_passages(islice(everyday, _GENERATED_DEV_TEXTS), target / "generated/dev.conll")
    datasets = [Dataset(target / corpus.name, corpus.known) for corpus in CORPORA]
    return [*datasets, Dataset(target / "generated", TYPES)]
