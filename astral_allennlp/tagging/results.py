"""What a tagger returns: the JSON record of `allennlp predict`, typed and frozen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from astral_allennlp.sources.records import moved_aside
from astral_allennlp.tagging.highlighting import as_html
from astral_allennlp.text.document import Span


@dataclass(frozen=True)
class Entity:
    """A name in a text. It is `text[start:end]` of its result, in `words[token_start:token_end]`.

    >>> entity = tagger("She flew to Oslo on a whim.").entities[0]
    >>> entity.text, entity.label, entity.start, entity.end
    ('Oslo', 'LOC', 12, 16)
    """

    text: str
    label: str
    start: int
    end: int
    token_start: int
    token_end: int
    #: The probability that exactly these words are an entity of this type. A rule's match has 1.
    score: float


@dataclass(frozen=True)
class Candidate:
    """One of a text's n best taggings. Its `score` is the probability of the whole tagging.

    >>> best, second = load("en", n_best=2)("She flew to Oslo.").n_best
    >>> best.tags, best.score > second.score
    (('O', 'O', 'O', 'B-LOC', 'O'), True)
    """

    tags: tuple[str, ...]
    score: float
    log_probability: float


@dataclass(frozen=True)
class TaggedText:
    """A text and its entities. In a notebook, it shows as highlighted text.

    >>> result = tagger({"id": 7, "text": "She flew to Oslo."})
    >>> result.words, result.tags
    (('She', 'flew', 'to', 'Oslo', '.'), ('O', 'O', 'O', 'B-LOC', 'O'))
    >>> list(result.to_dict())
    ['id', 'text', 'words', 'tags', 'entities']
    """

    text: str
    #: In reading order. With a nested model, each comes before those that are inside it.
    entities: tuple[Entity, ...]
    words: tuple[str, ...] = field(repr=False)
    #: BIO, one for each word, of the outermost entities.
    tags: tuple[str, ...] = field(repr=False)
    #: If asked for: each word's probability of being in each type of entity, or `O`.
    probabilities: tuple[Mapping[str, float], ...] | None = field(repr=False, hash=False)
    #: If asked for: the best whole taggings, best first.
    n_best: tuple[Candidate, ...] | None = field(repr=False)
    #: What else the input held, such as a record's `id`.
    fields: Mapping[str, Any] = field(repr=False, hash=False)
    #: With redaction: how many of each type were hidden, in the text and in the fields.
    hidden: Mapping[str, int] = field(default_factory=dict, repr=False, hash=False)
    #: All the model's types, so that each has one colour in every text.
    _labels: tuple[str, ...] = field(default=(), repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The record that `allennlp predict` writes for the same input."""
        record = {
            **self.fields,
            "text": self.text,
            "words": list(self.words),
            "tags": list(self.tags),
            "entities": [dict(vars(entity)) for entity in self.entities],
        }
        if self.probabilities is not None:
            record["probabilities"] = list(map(dict, self.probabilities))
        if self.n_best is not None:
            record["n_best"] = [{**vars(each), "tags": list(each.tags)} for each in self.n_best]
        return record

    def _repr_html_(self) -> str:
        spans = [Span(each.start, each.end, each.label, each.score) for each in self.entities]
        return as_html(self.text, spans, self._labels)


@dataclass(frozen=True)
class TaggedColumns:
    """A record with several texts. Each entity's offsets count in its own column."""

    #: The whole record, with its texts.
    fields: Mapping[str, Any]
    entities: Mapping[str, Sequence[Entity]]
    hidden: Mapping[str, int] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        written = ("entities", "error")
        return {**moved_aside(self.fields, written), "entities": self.listed(written)}

    def listed(self, written: Sequence[str]) -> list[dict[str, Any]]:
        """The entities, each with its `column`, in a record where ours have the `written` names."""
        names = dict(zip(self.fields, moved_aside(self.fields, written), strict=True))
        return [
            {**vars(entity), "column": names[column]}
            for column, entities in self.entities.items()
            for entity in entities
        ]
