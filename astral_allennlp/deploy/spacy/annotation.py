"""Puts entities, and their scores, on a spaCy `Doc`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from astral_allennlp.deploy.spacy.spans import FORMAT_STAMP, covering_span
from astral_allennlp.messages import warn_once
from astral_allennlp.tagging.assembly import outermost
from astral_allennlp.tagging.results import Entity

if TYPE_CHECKING:
    from spacy.tokens import Doc


def annotate(doc: "Doc", entities: Sequence[Entity], key: str, overwrite_ents: bool) -> None:
    """Puts every entity in `doc.spans[key]`, and those that fit in `doc.ents`.

    A nested entity does not fit. Nor does one that has a blocked token, or shares a token with an
    entity that scores higher or that an earlier component set. With `overwrite_ents`, those earlier
    entities are removed.
    """
    from astral_allennlp.deploy.spacy._span_group import EntityGroup

    spans = [covering_span(doc, e.start, e.end, e.label) for e in entities]
    if any(span.text != entity.text for span, entity in zip(spans, entities, strict=True)):
        warn_once(
            "An entity began or ended inside a spaCy token, and was widened to whole tokens. "
            f'Its exact place is in doc.spans["{key}"].attrs["offsets"].'
        )
    # Unlike an extension's values, these are kept by every way of saving a Doc, DocBin included.
    attrs: dict[str, Any] = {
        **FORMAT_STAMP,
        "scores": [entity.score for entity in entities],
        "offsets": [(entity.start, entity.end, entity.label) for entity in entities],
    }
    doc.spans[key] = EntityGroup(doc, name=key, attrs=attrs, spans=spans)

    ents = [] if overwrite_ents else list(doc.ents)
    # spaCy marks a token that may never be in an entity as the start of one that has no type.
    blocked = [doc[t.i : t.i + 1] for t in doc if t.ent_iob_ == "B" and not t.ent_type]
    taken = {token.i for span in (*ents, *blocked) for token in span}
    span_of = dict(zip(entities, spans, strict=True))
    for entity in sorted(outermost(entities), key=lambda entity: -entity.score):
        span = span_of[entity]
        if taken.isdisjoint(tokens := range(span.start, span.end)):
            taken.update(tokens)
            ents.append(span)
    doc.set_ents(ents, blocked=blocked)
