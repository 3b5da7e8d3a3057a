"""A span group that stays valid when a later component merges or splits tokens."""

from collections.abc import Iterator
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

from astral_allennlp.deploy.spacy.spans import covering_span


class EntityGroup(SpanGroup):
    """Finds its spans again from `attrs["offsets"]` when the number of tokens has changed.

    spaCy stores a group's spans as token positions, and `doc.retokenize` does not update them.
    After `merge_entities`, a plain group would point at the wrong words or past the end.
    """

    def __init__(self, doc: Doc, **contents: Any) -> None:
        super().__init__(doc, **contents)
        self._tokens = len(doc)

    def __getitem__(self, index: int) -> Span:
        self._realign()
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Span]:
        return (self[index] for index in range(len(self)))

    def to_bytes(self) -> bytes:
        self._realign()
        return super().to_bytes()

    def copy(self, doc: Doc | None = None) -> "EntityGroup":
        plain = super().copy(doc)
        return EntityGroup(plain.doc, name=plain.name, attrs=plain.attrs, spans=list(plain))

    def _realign(self) -> None:
        offsets = self.attrs["offsets"]
        # The offsets no longer describe a group that the user has added to or deleted from.
        if self._tokens != len(self.doc) and len(offsets) == len(self):
            self._tokens = len(self.doc)
            for index, (start, end, label) in enumerate(offsets):
                span = covering_span(self.doc, start, end, label)
                self[index] = span  # type: ignore[index]  # spaCy's stub omits __setitem__
