"""A student's training batches: whole sections of text, with their names and case varied."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import cycle, groupby, islice
from math import ceil
from typing import Any

import numpy as np
import torch
from allennlp.data import DataLoader, Instance
from allennlp.data.data_loaders import MultiProcessDataLoader, TensorDict
from more_itertools import distribute, flatten, split_into

from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.passage import Passage
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.tagging.onnx.sections import split_into_sections
from astral_allennlp.text.casing import title_case

_MAX_HEADLINE_WORDS = 20

_Section = Sequence[Instance]


@DataLoader.register("astral_sections")
class SectionLoader(MultiProcessDataLoader):
    """Registered as `astral_sections`: batches of about `batch_words`, for `astral_student`.

    The student reads a section of a document at once, so a batch holds whole sections. An epoch
    has at least `min_batches`: a small corpus is gone through more than once.

    Args:
        gold_documents: How many of the data's first documents have gold labels, if a teacher
            labelled the rest. Each epoch ends by going through those once more.
        name_swaps: The share of names that are replaced by another of the same type and length,
            so that the student learns from context what it cannot know by heart.
        lower_case: The share of sections that are read in lower case.
        headlines: The share of short sentences that are read in capitals or in title case.
    """

    def __init__(
        self,
        batch_words: int = 700,
        min_batches: int = 0,
        gold_documents: int = 0,
        name_swaps: float = 0.0,
        lower_case: float = 0.0,
        headlines: float = 0.0,
        **kwargs: Any,
    ) -> None:
        if batch_words < 1:
            raise AstralError(f"batch_words must be at least 1, not {batch_words}")
        if not all(0 <= share <= 1 for share in (name_swaps, lower_case, headlines)):
            raise AstralError("name_swaps, lower_case and headlines are shares, from 0 to 1.")
        super().__init__(**kwargs | {"batch_size": 1})
        self.batch_words, self.min_batches = batch_words, min_batches
        self.gold_documents = gold_documents
        self.name_swaps, self.lower_case, self.headlines = name_swaps, lower_case, headlines

    def __len__(self) -> int:
        return self._batches_an_epoch

    def __iter__(self) -> Iterator[TensorDict]:
        return map(self._batch, islice(self._passes(), len(self)))

    def _passes(self) -> Iterator[Iterable[_Section]]:
        for sections, batches in cycle(self._parts):
            yield from distribute(batches, random.sample(sections, len(sections)))

    @cached_property
    def _batches_an_epoch(self) -> int:
        own = max(sum(batches for _, batches in self._parts), self.min_batches)
        return max(from_every_worker(own))  # distributed workers must take as many steps

    @cached_property
    def _parts(self) -> list[tuple[list[_Section], int]]:
        """The sections of each part of a pass through the data, and how many batches they make."""
        gold = [s for s in self._sections if s[0]["metadata"]["document"] < self.gold_documents]
        parts = []
        for sections in filter(None, (self._sections, gold)):
            words = sum(len(instance["tokens"]) for instance in flatten(sections))
            parts.append((sections, min(ceil(words / self.batch_words), len(sections))))
        return parts

    @cached_property
    def _sections(self) -> list[_Section]:
        sections: list[_Section] = []
        for _, group in groupby(self.iter_instances(), lambda each: each["metadata"]["passage"]):
            document = list(group)
            lengths = split_into_sections(len(instance["tokens"]) for instance in document)
            sections += split_into(document, map(len, lengths))
        return sections

    @cached_property
    def _names(self) -> dict[tuple[str, int], list[tuple[str, ...]]]:
        """The distinct names, by type and length."""
        names = defaultdict(set)
        for instance in flatten(self._sections):
            words = _words(instance)
            for span in instance["metadata"]["sentence"].spans:
                names[span.label, span.end - span.start].add(words[span.start : span.end])
        return {kind: sorted(found) for kind, found in names.items()}

    def _varied(self, section: _Section) -> Passage:
        """Every word keeps its place, and so its tag. All mentions of a name change alike."""

        @cache
        def swapped(label: str, name: tuple[str, ...]) -> tuple[str, ...]:
            is_swapped = random.random() < self.name_swaps
            return random.choice(self._names[label, len(name)]) if is_swapped else name

        sentences, is_lower = [], random.random() < self.lower_case
        for instance in section:
            words = list(_words(instance))
            for span in instance["metadata"]["sentence"].spans:
                place = slice(span.start, span.end)
                words[place] = swapped(span.label, tuple(words[place]))
            if is_lower:
                words = list(map(str.lower, words))
            elif len(words) <= _MAX_HEADLINE_WORDS and random.random() < self.headlines:
                words = list(map(random.choice((str.upper, title_case)), words))
            sentences.append(words)
        return Passage(sentences)

    def _batch(self, batch: Iterable[_Section]) -> dict[str, Any]:
        """What AllenNLP would make of the varied sentences' instances, in far less time."""
        sections = list(batch)
        passages = list(map(self._varied, sections))
        rows = [
            (passage, number, instance)
            for passage, section in zip(passages, sections, strict=True)
            for number, instance in enumerate(section, 1)
        ]
        length = max(len(instance["tokens"]) for *_, instance in rows)
        padded = np.zeros((3, len(rows), length), np.int64)
        for row, (passage, number, instance) in enumerate(rows):
            labels = instance["tags"]._indexed_labels
            columns = padded[:, row, : len(labels)]
            columns[0], columns[1], columns[2] = passage.handle, number, labels
        handles, numbers, tags = torch.as_tensor(padded, device=self.cuda_device)
        indexed = {"passages": handles, "sentences": numbers}
        return {
            "tokens": dict.fromkeys(self.reader.token_indexers, indexed),
            "tags": tags,
            "metadata": [{**each["metadata"], "passage": passage} for passage, _, each in rows],
        }


def _words(instance: Instance) -> tuple[str, ...]:
    return instance["metadata"]["words"]
