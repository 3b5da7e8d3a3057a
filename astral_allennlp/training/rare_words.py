"""Keeps the rare words of the training text, such as most names, out of a model's archive.

A word is rare if fewer than `min_documents` documents have it. Three parts of a model could give
one away, and each is dealt with before dev is scored, so that every score is of what is stored:

- A pooled memory has a hash of each word. It forgets the rare ones after each epoch.
- A vocabulary spells its words or bigrams. Outside training the rare ones count as unknown, and
  the archive's copy has a number in their place.
- A student's hashed rows would show which of them were trained. The rare ones never are.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model
from allennlp.modules import Embedding
from more_itertools import flatten, map_reduce
from torch import Tensor, nn

from astral_allennlp.analysis.scoring.counts import MIN_UNITS
from astral_allennlp.archive.reading import read_members
from astral_allennlp.archive.writing import ARCHIVED_VOCABULARY
from astral_allennlp.core.astral.memory import WordMemory, word_key
from astral_allennlp.files import atomic_write
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.embedders.student import StudentEmbedder
from astral_allennlp.plugin.embedders.words import UNKNOWN
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.text.document import Document
from astral_allennlp.training.plan import Plan

#: The words of each sentence of a document.
_Text = tuple[tuple[str, ...], ...]
_Item = TypeVar("_Item", bound=Hashable)


def hide_rare_words(
    model: Model, reader: NerReader, instances: Iterable[Instance], plan: Plan, folder: Path | None
) -> None:
    """Prepares a model that is yet to train on `instances`. `folder` is that of its run."""
    texts = _distinct_texts(instances)

    def common(items_of: Callable[[_Text], Iterable[_Item]]) -> set[_Item]:
        counts = Counter(flatten(set(items_of(text)) for text in texts))
        return {item for item, count in counts.items() if count >= plan.min_documents}

    for module in model.modules():
        if isinstance(module, WordMemory):
            module.keep_only(map(word_key, common(flatten)), min_count=plan.min_documents)
        elif isinstance(module, StudentEmbedder):
            rows = module.hashed_rows(set(flatten(flatten(texts))))
            module.words.train_only(common(partial(_rows_of, rows)))
    if namespaces := _namespaces_of_text(model.vocab):
        entries = common(partial(_vocabulary_entries, reader))
        for namespace in namespaces:
            tokens = model.vocab.get_index_to_token_vocabulary(namespace)
            inherited = _inherited_ids(plan, namespace)
            rare = [
                i
                for i in range(UNKNOWN + 1, len(tokens))
                if i not in inherited and (namespace, tokens[i]) not in entries
            ]
            _treat_as_unknown(model, namespace, rare)
            if folder:
                _write_without(model.vocab, namespace, set(rare), folder / ARCHIVED_VOCABULARY)


def _distinct_texts(instances: Iterable[Instance]) -> set[_Text]:
    """The documents of every worker. Copies count once, since they say no more than one does.

    Where there are too few documents for a word to be in several, each sentence counts as one.
    """
    own = [(each["metadata"]["document"], tuple(map(str, each["tokens"]))) for each in instances]
    numbered = flatten(from_every_worker(own))
    documents = map_reduce(numbered, lambda each: each[0], lambda each: each[1], tuple).values()
    if len(distinct := set(documents)) >= MIN_UNITS:
        return distinct
    return {(sentence,) for sentence in flatten(distinct)}


def _rows_of(rows_by_word: dict[str, list[int]], text: _Text) -> Iterator[int]:
    return flatten(rows_by_word[word] for word in flatten(text))


def _namespaces_of_text(vocab: Vocabulary) -> list[str]:
    """Those of labels have no entry for what is unknown."""
    return sorted(
        namespace
        for namespace in vocab.get_namespaces()
        if vocab.get_index_to_token_vocabulary(namespace).get(UNKNOWN) == vocab._oov_token
    )


def _vocabulary_entries(reader: NerReader, text: _Text) -> Iterator[tuple[str, str]]:
    """Each namespace and token that the reader's indexers make of a text."""
    counter: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for instance in reader.documents_to_instances([Document.from_words(text)]):
        reader.apply_token_indexers(instance)
        instance.count_vocab_items(counter)
    return ((namespace, token) for namespace, tokens in counter.items() for token in tokens)


def _inherited_ids(plan: Plan, namespace: str) -> set[int]:
    """The ids of the words that the start model's archive spells. Those all stay.

    A run that was killed has no archive, and its own vocabulary still spells its rare words.
    """
    if not (plan.start and plan.start.keeps_types):
        return set()
    archived, whole = (f"{each}/{namespace}.txt" for each in (ARCHIVED_VOCABULARY, "vocabulary"))
    members = read_members(plan.start.path, [archived, whole])
    lines = members.get(archived, members.get(whole, b"")).split(b"\n")[:-1]
    return {i for i, line in enumerate(lines, 1) if line != _placeholder(i).encode()}


def _placeholder(index: int) -> str:
    return f"@@RARE{index}@@"


def _treat_as_unknown(model: Model, namespace: str, rare: Sequence[int]) -> None:
    ids = torch.arange(model.vocab.get_vocab_size(namespace))
    ids[list(rare)] = UNKNOWN
    for module in model.modules():
        if isinstance(module, Embedding) and module._vocab_namespace == namespace:
            module.register_forward_pre_hook(partial(_replace_outside_training, ids))


def _replace_outside_training(
    ids: Tensor, module: nn.Module, inputs: tuple[Tensor]
) -> tuple[Tensor]:
    return inputs if module.training else (ids.to(inputs[0].device)[inputs[0]],)


def _write_without(vocab: Vocabulary, namespace: str, rare: set[int], folder: Path) -> None:
    """In AllenNLP's format, which has a line for each id but padding's."""
    tokens = vocab.get_index_to_token_vocabulary(namespace)
    lines = (
        _placeholder(i) if i in rare else tokens[i].replace("\n", "@@NEWLINE@@")
        for i in range(1, len(tokens))
    )
    with atomic_write(folder / f"{namespace}.txt") as temporary:
        temporary.write_bytes("".join(f"{line}\n" for line in lines).encode())
