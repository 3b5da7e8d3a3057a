"""Turns a config's data path into a corpus, and tells the user what was read."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from astral_allennlp.corpus.reading import Corpus, ReadOptions, read_corpus
from astral_allennlp.corpus.splits import Splits, find_splits, split_candidates, split_documents
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document

logger = logging.getLogger(__name__)

_SPLITS = ("train", "dev", "test")
_HELD_OUT = 0.1


@dataclass(frozen=True)
class DataPaths:
    train: str
    dev: str | None
    test: str | None

    def settled(self, sample: str | None) -> "DataPaths":
        """What is meant when some of a config's three paths have been overridden."""
        (location, split), dev, test = _parse(self.train), self.dev, self.test
        if sample and location != sample:  # the sample says nothing of a model of other data
            follows = dev == f"{sample}::dev" and split in (None, "train")
            if dev == f"{sample}::dev":
                split, dev = ("train", f"{location}::dev") if follows else (split, None)
            if test == f"{sample}::test":
                test = f"{location}::test" if follows else None
        if split is None and dev and _is_held_out_of(dev, location):
            location, split = _parse(dev)[0], "train"
        if split == "train" and dev != f"{location}::dev":
            splits = _find(location)
            if splits.dev is None:  # what would be held out would not be used
                return DataPaths(str(splits.train), dev, test)
        return DataPaths(f"{location}::{split}" if split else location, dev, test)


def read_dataset(data_path: str, options: ReadOptions, sample: str | None = None) -> Corpus:
    """Jsonnet cannot list a folder, so `FOLDER::train`, `::dev` and `::test` find the files."""
    location, split = _parse(data_path)
    if split is None:
        if _has_splits(Path(data_path).expanduser()):
            logger.warning("warning: all splits of %s are read; ::train picks one", data_path)
        return _announce("data", data_path, _read(Path(data_path), options))

    splits, is_sample = _find(location), location == sample
    if split == "train":
        for unused in splits.unused:
            logger.warning("warning: %s is not read: it is not named train, dev or test", unused)
        if is_sample:
            logger.warning(
                "ASTRAL_DATA is not set, so this run trains on the small bundled sample. "
                "Set ASTRAL_DATA to a folder of train, dev and test files to train on your own."
            )
    path = getattr(splits, split)
    if splits.dev is None and split != "test":
        return _hold_out(splits.train, split, options)
    if path is None:
        return Corpus(())
    return _announce(split, "the bundled sample" if is_sample else path, _read(path, options))


def _parse(data_path: str) -> tuple[str, str | None]:
    location, _, split = data_path.rpartition("::")
    return (location, split) if location and split in _SPLITS else (data_path, None)


def _find(location: str) -> Splits:
    """One file, or a folder of files that name no split, is all for training."""
    path = Path(location).expanduser()
    if not path.exists():
        raise AstralError(f"{path}: there is no such file or folder")
    return find_splits(path) if _has_splits(path) else Splits(path)


def _has_splits(path: Path) -> bool:
    return path.is_dir() and any(split_candidates(path).values())


def _is_held_out_of(dev: str, train: str) -> bool:
    location, split = _parse(dev)
    if split != "dev":
        return False
    splits = _find(location)
    return splits.dev is None and splits.train.resolve() == Path(train).expanduser().resolve()


def _hold_out(path: Path, split: str, options: ReadOptions) -> Corpus:
    corpus = _read(path, options) if split == "train" else read_corpus(path, options)
    documents = corpus.documents
    if len(documents) * _HELD_OUT < 0.5:  # one whole document would be too great a share
        documents = tuple(Document(d.text, (s,)) for d in documents for s in d.sentences)
    train, dev = split_documents(documents, (1 - _HELD_OUT, _HELD_OUT), seed=0)
    if not dev:
        raise AstralError(f"{path} has one sentence, too few to train on and to hold out from")
    if split == "train":
        return _announce(split, path, replace(corpus, documents=train))
    source = f"there is no dev file, so {_HELD_OUT:.0%} of {path.name} is held out"
    return _announce(split, source, replace(corpus, documents=dev))


def _read(path: Path, options: ReadOptions) -> Corpus:
    corpus = read_corpus(path, options)
    for warning in corpus.warnings:
        logger.warning("warning: %s", warning)
    return corpus


def _announce(split: str, source: Path | str, corpus: Corpus) -> Corpus:
    sentences = [sentence for document in corpus.documents for sentence in document.sentences]
    entities = sum(len(sentence.spans) for sentence in sentences)
    logger.info(f"{split}: {source} ({len(sentences):,} sentences, {entities:,} entities)")
    return corpus
