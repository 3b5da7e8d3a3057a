"""Turns a config's data path into a corpus, and tells the user what was read.

A data path names one dataset, or several with ` + ` between them. Each may declare the entity
types that it labels. Jsonnet cannot list a folder, so a final `::train`, `::dev` or `::test` asks
for that split of every dataset: `news=PER,LOC + papers.jsonl=CHEM::train`.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

from astral_allennlp.corpus.counting import count_types, count_words, sentences_in
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.reading import Corpus, read_corpus
from astral_allennlp.corpus.splits import (
    Documents,
    Splits,
    find_splits,
    hold_out_by_content,
    hold_out_shuffled,
    split_candidates,
)
from astral_allennlp.corpus.summary import counted
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log
from astral_allennlp.text.document import Sentence

_SPLITS = ("train", "dev", "test")
#: How a dataset with no dev file is divided. With `none`, it is all for training.
HOLD_OUT_METHODS = {"content": hold_out_by_content, "shuffled": hold_out_shuffled, "none": None}
_HELD_OUT = 0.1
_SEPARATOR = " + "
#: Where this many entities of a type are expected, the chance of having none is 5%.
_TOO_MANY_TO_MISS = 3
#: Within `parsing_each_file_once`: the corpora so far, by path and the options they were read with.
_parsed: ContextVar[dict[tuple[Path, str | None], Corpus]] = ContextVar("parsed")


@dataclass(frozen=True)
class Dataset:
    """A file or folder of labelled text, and the entity types that it labels (None for all)."""

    path: Path
    types: frozenset[str] | None = None

    @classmethod
    def parse(cls, text: str) -> "Dataset":
        """From `PATH` or `PATH=TYPE,TYPE`. A path that exists is taken whole, even with a `=`."""
        path, equals, names = text.rpartition("=")
        if not equals or _exists(text):
            return cls(Path(text).expanduser())
        types = frozenset(filter(None, map(str.strip, names.split(","))))
        if not types:
            raise AstralError(f"{text}: after the = list the types that it labels, such as PER,LOC")
        return cls(Path(path).expanduser(), types)

    def __str__(self) -> str:
        return f"{self.path}={','.join(sorted(self.types))}" if self.types else str(self.path)

    def resolved(self) -> "Dataset":
        """The same dataset with an absolute path, which must exist."""
        if not _exists(self.path):
            raise AstralError(f"{self.path}: there is no such file or folder")
        return replace(self, path=self.path.resolve())

    @property
    def has_splits(self) -> bool:
        return self.path.is_dir() and any(split_candidates(self.path).values())

    @property
    def splits(self) -> Splits:
        """One file, or a folder of files that name no split, is all for training."""
        return find_splits(self.path) if self.resolved().has_splits else Splits(self.path)


def parse_datasets(location: str) -> list[Dataset]:
    parts = [location] if _exists(location) else location.split(_SEPARATOR)
    return list(map(Dataset.parse, parts))


def join_datasets(datasets: Iterable[Dataset]) -> str:
    """The inverse of `parse_datasets`."""
    return _SEPARATOR.join(map(str, datasets))


@dataclass(frozen=True)
class DataPaths:
    train: str
    dev: str | None
    test: str | None

    def settled(self, sample: str | None) -> "DataPaths":
        """What a user means who has overridden only some of a config's three paths.

        A model of the user's data is never scored on the `sample`, the held-out part of a file is
        never also trained on, and nothing is held out unless it is used as the dev set.
        """
        (location, split), dev, test = _location_and_split(self.train), self.dev, self.test
        if sample and location != sample:  # scores on the sample would mislead
            follows = dev == f"{sample}::dev" and split in (None, "train")
            if dev == f"{sample}::dev":
                split, dev = ("train", f"{location}::dev") if follows else (split, None)
            if test == f"{sample}::test":
                test = f"{location}::test" if follows else None
        if split is None and dev and _is_held_out_of(dev, location):
            location, split = _location_and_split(dev)[0], "train"
        if split == "train" and dev != f"{location}::dev":
            datasets = parse_datasets(location)
            if any(dataset.splits.dev is None for dataset in datasets):
                # What would be held out would not be used, so the training files are read whole.
                whole = (replace(dataset, path=dataset.splits.train) for dataset in datasets)
                return DataPaths(join_datasets(whole), dev, test)
        return DataPaths(f"{location}::{split}" if split else location, dev, test)


def read_dataset(
    data_path: str,
    options: ReadOptions,
    sample: str | None = None,
    hold_out: str = "content",
    reviewed: bool = False,
) -> Corpus:
    """All the documents that `data_path` names. The largest dataset decides the tokeniser.

    A model's predictions are refused, unless a person has `reviewed` them.
    """
    location, split = _location_and_split(data_path)
    if split == "train" and location == sample:
        log.warning(
            "ASTRAL_DATA is not set, so this run trains on the small bundled sample. "
            "Set ASTRAL_DATA to a folder of train, dev and test files to train on your own."
        )
    corpora = []
    with parsing_each_file_once():
        for dataset in _with_their_own_types(parse_datasets(location), options, split):
            corpus, source = _read_split(dataset, split, options, hold_out)
            if not reviewed:
                _refuse_predictions(corpus, dataset)
            if corpus.documents:
                corpus = _keep_declared_types(corpus, dataset)
                shown = "the bundled sample" if location == sample else source
                _announce(split or "data", shown, corpus)
            corpora.append(corpus)
    largest = max(corpora, key=lambda corpus: count_words(corpus.documents))
    return replace(largest, documents=tuple(d for corpus in corpora for d in corpus.documents))


def peek_at_dataset(data_path: str, options: ReadOptions, hold_out: str = "content") -> Corpus:
    """`read_dataset` without its messages, for a look at data that a run will read again."""
    was_disabled, log.disabled = log.disabled, True
    try:
        return read_dataset(data_path, options, hold_out=hold_out, reviewed=True)
    finally:
        log.disabled = was_disabled


@contextmanager
def parsing_each_file_once(in_memory: Mapping[Path, Corpus] | None = None) -> Iterator[None]:
    """Within it, all who read a dataset share one parse of each of its files.

    `in_memory` gives the contents of files that therefore need no parsing at all.
    """
    parsed = _parsed.get({})
    parsed.update(((path, None), corpus) for path, corpus in (in_memory or {}).items())
    token = _parsed.set(parsed)
    try:
        yield
    finally:
        _parsed.reset(token)


def _parse_file(path: Path, options: ReadOptions) -> Corpus:
    parsed, key = _parsed.get({}), (path, repr(options))
    parsed[key] = parsed.get((path, None)) or parsed.get(key) or read_corpus(path, options)
    return parsed[key]


def _exists(path: str | Path) -> bool:
    """False, too, for a list of datasets that is longer than any file's name may be."""
    return os.path.exists(Path(path).expanduser())  # noqa: PTH110 (Path.exists would raise)


def _location_and_split(data_path: str) -> tuple[str, str | None]:
    location, _, split = data_path.rpartition("::")
    return (location, split) if location and split in _SPLITS else (data_path, None)


def _is_held_out_of(dev: str, train: str) -> bool:
    location, split = _location_and_split(dev)
    if split != "dev":
        return False
    all_splits = (dataset.splits for dataset in parse_datasets(location))
    divided = {splits.train.resolve() for splits in all_splits if splits.dev is None}
    return any(dataset.path.resolve() in divided for dataset in parse_datasets(train))


def _read_split(
    dataset: Dataset, split: str | None, options: ReadOptions, hold_out: str
) -> tuple[Corpus, str]:
    """One split of a dataset, or all of it, and a description of where that came from."""
    if split is None:
        if dataset.has_splits and sum(map(bool, split_candidates(dataset.path).values())) > 1:
            raise AstralError(
                f"{dataset.path} holds several splits, which must not be read as one. "
                "Add ::train, ::dev or ::test to its path, or name a file in it."
            )
        return _read(dataset.path, options), str(dataset.path)
    splits = dataset.splits
    for unused in splits.unused if split == "train" else ():
        log.warning("%s is not read: it is not named train, dev or test", unused)
    if splits.dev is None and split != "test" and (divide := HOLD_OUT_METHODS[hold_out]):
        return _hold_out(splits.train, split, options, divide)
    path = getattr(splits, split)
    if split == "dev" and not path:
        log.warning("%s has no dev file, and training holds none of it out", dataset.path)
    return _read(path, options) if path else Corpus(()), str(path)


def _hold_out(
    path: Path, split: str, options: ReadOptions, divide: Callable[..., tuple[Documents, Documents]]
) -> tuple[Corpus, str]:
    corpus = _read(path, options) if split == "train" else _parse_file(path, options)
    train, dev = divide(corpus.documents, _HELD_OUT)
    if not (train and dev):
        raise AstralError(f"{path} has one sentence, too few to train on and to hold out from")
    if split == "train":
        return replace(corpus, documents=train), str(path)
    source = f"there is no dev file, so {_HELD_OUT:.0%} of {path.name} is held out"
    return replace(corpus, documents=dev), source


def _read(path: Path, options: ReadOptions) -> Corpus:
    corpus = _parse_file(path, options)
    for warning in corpus.warnings_besides_nesting:
        log.warning(warning)
    return corpus


def _refuse_predictions(corpus: Corpus, dataset: Dataset) -> None:
    if any(document.predicted for document in corpus.documents):
        raise AstralError(
            f"{dataset.path} holds a model's predictions, whose mistakes would be taken as gold. "
            "If a person has checked them, say so with --reviewed (in Python or a config, the "
            "setting `reviewed`). To learn from text that nobody has labelled, give it to "
            "`astral train --unlabelled`, or to `astral distill`."
        )


def _keep_declared_types(corpus: Corpus, dataset: Dataset) -> Corpus:
    """Marks each sentence with the dataset's types, and removes the entities of any other."""
    if (types := dataset.types) is None:
        return corpus
    counts = count_types(corpus.documents)
    for label in sorted(counts.keys() - types):
        log.warning(
            f"{dataset} does not list {label}, so its {counts[label]:,} entities of "
            f"that type are left out"
        )

    def keep(sentence: Sentence) -> Sentence:
        open_tags = tuple(
            (i, tags) for i, tags in sentence.open_tags if all(tag[2:] in types for tag in tags)
        )
        kept = sentence.with_spans(span for span in sentence.all_spans if span.label in types)
        return replace(kept, open_tags=open_tags, known_types=types)

    documents = (replace(d, sentences=tuple(map(keep, d.sentences))) for d in corpus.documents)
    return replace(corpus, documents=tuple(documents))


def _with_their_own_types(
    datasets: Sequence[Dataset], options: ReadOptions, split: str | None
) -> Iterator[Dataset]:
    """Declares the types of each dataset that plainly was not labelled for some of the others'."""
    if len(datasets) == 1:
        yield from datasets
        return
    counts = [_count_declared_types(dataset, options, split) for dataset in datasets]
    for dataset, own in zip(datasets, counts, strict=True):
        if dataset.types is None and (absent := _never_looked_for(own, counts)):
            every = frozenset().union(*counts)
            if split in (None, "train"):
                log.info(
                    f"{dataset} has no {', '.join(sorted(absent))}, so it is taken not to label "
                    f"that. If its text has none, write {replace(dataset, types=every)}"
                )
            dataset = replace(dataset, types=every - absent)
        yield dataset


def _count_declared_types(
    dataset: Dataset, options: ReadOptions, split: str | None
) -> Counter[str]:
    """Over all of its splits, so that each is read in the same way."""
    paths = dataset.splits.by_name.values() if split else [dataset.path]
    corpora = (_parse_file(path, options) for path in paths)
    counts = count_types(document for corpus in corpora for document in corpus.documents)
    return Counter({label: counts[label] for label in dataset.types or counts})


def _never_looked_for(own: Counter[str], every: Sequence[Counter[str]]) -> set[str]:
    """The types of other datasets that this one lacks, where chance does not explain it.

    That is so if it shares no type with such a dataset, or if at that dataset's rate it would
    have had several. A dataset with no entity at all is meant as examples of what is not one.
    """
    absent = set()
    for other in every if own else ():
        shared = own.keys() & other.keys()
        ours, theirs = (sum(counts[label] for label in shared) for counts in (own, other))
        for label in other.keys() - shared:
            if not theirs or other[label] * ours / theirs >= _TOO_MANY_TO_MISS:
                absent.add(label)
    return absent


def _announce(split: str, source: str, corpus: Corpus) -> None:
    sentences = sentences_in(corpus.documents)
    entities = sum(len(sentence.spans) for sentence in sentences)
    nested = sum(len(sentence.nested) for sentence in sentences)
    counts = counted(len(sentences), "sentence", "sentences") + ", "
    counts += counted(entities, "entity", "entities")
    log.info(f"{split}: {source} ({counts}{f' and {nested:,} nested in them' * bool(nested)})")
