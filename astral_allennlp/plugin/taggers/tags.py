"""A corpus's entity types, as the tags of a chain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Dict

import torch
from allennlp.data import Vocabulary
from allennlp.data.fields import SequenceLabelField, TextField
from torch import Tensor

from astral_allennlp.corpus.schemes import OUTSIDE, SCHEMES, decode, encode, possible_tags
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Sentence, Span

NAMESPACE = "labels"
#: The chain's work grows with the square of the number of tags.
MAX_TYPES = 250


class TagsField(SequenceLabelField):
    """The tags of a sentence's outermost entities, in a field that stock models can use too.

    A type brings every one of its tags into the vocabulary, seen or not. A type that training
    never saw is indexed as `O`; the metric works from the spans, so it still counts as missed.
    """

    def __init__(self, sentence: Sentence, tokens: TextField, scheme: str) -> None:
        super().__init__(encode(sentence.spans, len(sentence.words), scheme), tokens, NAMESPACE)
        self._scheme, self._spans = scheme, sentence.all_spans

    def count_vocab_items(self, counter: Dict[str, Dict[str, int]]) -> None:
        counter[NAMESPACE][OUTSIDE] += 1
        for span in self._spans:
            for prefix in SCHEMES[self._scheme]:
                counter[NAMESPACE][f"{prefix}-{span.label}"] += span.end - span.start

    def index(self, vocab: Vocabulary) -> None:
        ids = vocab.get_token_to_index_vocabulary(NAMESPACE)
        self._indexed_labels = [ids.get(tag, ids[OUTSIDE]) for tag in self.labels]


@dataclass(frozen=True)
class TagSet:
    """BIOES tags, in the order of the chain's."""

    names: tuple[str, ...]

    @classmethod
    def from_vocabulary(cls, vocab: Vocabulary) -> "TagSet":
        by_id = vocab.get_index_to_token_vocabulary(NAMESPACE)
        tags = cls(tuple(by_id[i] for i in range(len(by_id))))
        if not tags.types:
            raise AstralError("The training data has no entities, so there is nothing to learn.")
        if len(tags.types) > MAX_TYPES:
            raise AstralError(
                f"The training data has {len(tags.types)} entity types, and the limit is "
                f"{MAX_TYPES}. See whether `astral check` finds the right tag column."
            )
        if set(tags.names) != {OUTSIDE, *(f"{p}-{t}" for t in tags.types for p in "BIES")}:
            raise AstralError("Our taggers need the `astral_ner` reader, with its BIOES `scheme`.")
        return tags

    @cached_property
    def types(self) -> list[str]:
        return sorted({name[2:] for name in self.names if name != OUTSIDE})

    def first_tags(self) -> Tensor:
        """True for the tags that begin an entity."""
        return torch.tensor([name[0] in "BS" for name in self.names])

    def by_type(self) -> Tensor:
        """The numbers of each type's B, I, E and S tags. Shape: (types, 4)"""
        return torch.tensor([[self._numbers[f"{p}-{t}"] for p in "BIES"] for t in self.types])

    def paths(self, sentences: Sequence[Sentence], length: int) -> Tensor:
        """Their tags. A type that training never saw counts as `O`. Shape: (batch, length)"""
        outside = self._numbers[OUTSIDE]
        paths = torch.full((len(sentences), length), outside)
        for row, sentence in enumerate(sentences):
            if sentence.spans:
                tags = encode(sentence.spans, length, "BIOES")
                paths[row] = torch.tensor([self._numbers.get(tag, outside) for tag in tags])
        return paths

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def legal_moves(self) -> tuple[Tensor, Tensor, Tensor]:
        """Which tags may start a sentence, follow one another [from, to], and end a sentence."""
        opens = torch.tensor([name[0] in "OBS" for name in self.names])
        closes = torch.tensor([name[0] in "OES" for name in self.names])
        same_type = torch.tensor([[a[1:] == b[1:] for b in self.names] for a in self.names])
        return opens, torch.where(closes.unsqueeze(1), opens, ~opens & same_type), closes

    def is_partial(self, sentence: Sentence) -> bool:
        """Whether the sentence leaves a tag open, or was labelled for only some of the types."""
        known = sentence.known_types
        lacks_types = known is not None and not known.issuperset(self.types)
        return lacks_types or bool(sentence.unknown or sentence.open_tags)

    def allowed(self, sentences: Sequence[Sentence], length: int) -> Tensor:
        """The tags that agree with partly labelled sentences. Shape: (batch, length, tags)"""
        # Few distinct sets of tags occur, so each becomes one row of a table that the words index.
        rows: dict[frozenset[str] | None, int] = {None: 0}
        indices = [
            [rows.setdefault(choices, len(rows)) for choices in possible_tags(sentence, self.types)]
            + [0] * (length - len(sentence.words))
            for sentence in sentences
        ]
        return torch.tensor([self._flags(choices) for choices in rows])[torch.tensor(indices)]

    def _flags(self, choices: frozenset[str] | None) -> list[bool]:
        """For each tag, whether it is a choice. A type that training never saw counts as `O`."""
        if choices is None:
            return [True] * len(self.names)
        has_unseen_type = not choices.issubset(self.names)
        return [name in choices or (name == OUTSIDE and has_unseen_type) for name in self.names]

    def spans(self, path: Sequence[int]) -> tuple[Span, ...]:
        return decode(self.names[tag] for tag in path)
