"""From the corpora and the templates to the folders that training reads."""

import json
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from astral_allennlp.corpus.datasets import Dataset
from astral_allennlp.corpus.formats import tokens
from astral_allennlp.text.document import Document
from recipes.en import corpora as en
from recipes.en.convention import TYPES
from recipes.multi.corpora import CORPORA, prepare
from recipes.multi.generated import everyday_texts
from recipes.multi.raw_text import as_written, tokenised
from recipes.passages import Passage, Splits
from recipes.scoring import Gold

#: The most words to learn from each corpus, where a letter of Chinese or Japanese is a word.
TRAINING_WORDS = {
    "languages/chinese": 130_000,
    "languages/croatian": 70_000,
    "languages/danish": 50_000,
    "languages/hindi": 15_000,
    "languages/japanese": 40_000,
    "languages/korean": 25_000,
    "languages/portuguese": 80_000,
    "languages/slovak": 30_000,
    "languages/swedish": 25_000,
    "languages/turkish": 25_000,
    "redocred": 35_000,
    "crossner": 15_000,
    "wikigold": 20_000,
    "uner_ewt": 10_000,
    "btc": 10_000,
}
SOURCES = [corpus for corpus in (*CORPORA, *en.CORPORA) if corpus.name in TRAINING_WORDS]
_DEV_WORDS, _GENERATED_TEXTS = 2000, 2400
# Few, since such text is too easy to calibrate scores on.
_GENERATED_DEV_TEXTS = 16
#: Most sentences name nothing, and teach little. This share of them is kept.
_NAMELESS_SHARE = 0.3
#: The shares of texts that are put in lower case, and in capitals.
_LOWER_CASE_SHARE, _CAPITALS_SHARE = 0.06, 0.02


def prepare_corpora(folder: Path) -> dict[str, Splits]:
    """Each corpus, by name."""
    return en.prepare_corpora(folder) | {each.name: prepare(each, folder) for each in CORPORA}


def held_out_text(corpora: Mapping[str, Splits]) -> dict[str, list[Gold]]:
    """The test passages as raw text, by language."""
    names = {each.domain: each.name for each in CORPORA} | {"English": "wikigold"}
    return {key: list(map(as_written, corpora[names[key]]["test"])) for key in sorted(names)}


def write_datasets(corpora: Mapping[str, Splits], target: Path) -> list[Dataset]:
    """A folder for each corpus, and one of generated text. No test passage is written."""
    for name, words in TRAINING_WORDS.items():
        _write(_up_to(words, training_texts(corpora[name]["train"])), target / name / "train.jsonl")
        dev = map(as_written, _shuffled(corpora[name]["dev"]))
        _write(_up_to(_DEV_WORDS, dev), target / name / "dev.jsonl")
    generated = map(tokenised, _recased(everyday_texts(corpora)))
    _write(islice(generated, _GENERATED_TEXTS), target / "generated/train.jsonl")
    _write(islice(generated, _GENERATED_DEV_TEXTS), target / "generated/dev.jsonl")
    datasets = [Dataset(target / corpus.name, corpus.known) for corpus in SOURCES]
    return [*datasets, Dataset(target / "generated", TYPES)]


def training_texts(passages: Sequence[Passage]) -> Iterator[Gold]:
    rng = random.Random(1)
    thinned = (
        [each for each in passage if each.spans or rng.random() < _NAMELESS_SHARE]
        for passage in _shuffled(passages)
    )
    return _recased(map(as_written, filter(None, thinned)))


def _shuffled(passages: Sequence[Passage]) -> list[Passage]:
    return random.Random(0).sample(passages, len(passages))


def _recased(golds: Iterable[Gold]) -> Iterator[Gold]:
    rng = random.Random(2)
    for gold in golds:
        draw, text = rng.random(), gold.text
        if draw < _LOWER_CASE_SHARE + _CAPITALS_SHARE:
            text = text.lower() if draw < _LOWER_CASE_SHARE else text.upper()
        # `ß` and `İ` change their length, which would move the entities.
        yield replace(gold, text=text) if len(text) == len(gold.text) else gold


def _up_to(words: int, golds: Iterable[Gold]) -> Iterator[Document]:
    for document in map(tokenised, golds):
        yield document
        if (words := words - len(document.words)) <= 0:
            return


def _write(documents: Iterable[Document], path: Path) -> None:
    """With their text, whose spacing the encoder reads."""
    path.parent.mkdir(parents=True, exist_ok=True)
    records = tokens.write(list(documents), "BIOES")
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
