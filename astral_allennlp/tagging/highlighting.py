"""A text with its entities marked, for a notebook or a terminal."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from astral_allennlp.text.direction import direction_marks
from astral_allennlp.text.document import Span
from astral_allennlp.text.nesting import brackets

if TYPE_CHECKING:
    from astral_allennlp.tagging.results import Entity

# A terminal would obey these, or fail to encode them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def for_terminal(text: str, spans: Iterable[Span], colour: bool) -> str:
    """The text, with `[Oslo]LOC` for each span of its characters."""
    bold, cyan, plain = ("\x1b[1m", "\x1b[36m", "\x1b[0m") if colour else ("", "", "")
    spans, parts, position, depth = list(spans), [], 0, 0
    for bracket in brackets(spans):
        parts.append(printable(text[position : bracket.position]))
        position, depth = bracket.position, depth + (1 if bracket.opens else -1)
        if bracket.opens:
            parts.append(f"{bold}[")
        else:
            label = printable(spans[bracket.number].label)
            parts.append(f"]{plain}{cyan}{label}{plain}{bold if depth else ''}")
    return "".join([*parts, printable(text[position:])])


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def as_html(text: str, entities: Sequence["Entity"], labels: Sequence[str]) -> str:
    parts, position = [], 0
    found = list(brackets([Span(entity.start, entity.end, entity.label) for entity in entities]))
    directions = direction_marks(text, [bracket.position for bracket in found])
    depth = 0
    for bracket, direction in zip(found, directions, strict=True):
        entity = entities[bracket.number]
        parts.append(escape(text[position : bracket.position]))
        parts.append(
            _opening(entity, labels, depth) if bracket.opens else _closing(entity, direction)
        )
        position, depth = bracket.position, depth + (1 if bracket.opens else -1)
    parts.append(escape(text[position:]))
    # The classes stop a notebook from typesetting what lies between two dollar signs.
    # `plaintext` gives each line the direction of its own first letter.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        'style="white-space:pre-wrap;line-height:2.2;unicode-bidi:plaintext;text-align:start">'
        f"{''.join(parts)}</div>"
    )


def _opening(entity: "Entity", labels: Sequence[str], depth: int) -> str:
    # Steps of the golden angle keep the colours of any number of types apart.
    hue = 210 + 137.5 * [*labels, entity.label].index(entity.label)
    # An outline shows an entity inside another of its own type.
    shape = "padding:.05em .25em;outline:1px solid #1d243366" if depth else "padding:.25em .4em"
    return (
        f'<mark title="score {entity.score:.2f}" style="color:#1d2433;{shape};'
        f'border-radius:.35em;background:hsl({hue} 80% 86%)">'
    )


def _closing(entity: "Entity", direction: str) -> str:
    # The label is isolated, so it takes no part in ordering right-to-left text around it.
    return (
        '<b dir="ltr" style="unicode-bidi:isolate;white-space:nowrap;margin:0 .3em;font-size:.7em">'
        f"{escape(entity.label)}</b>{direction}</mark>"
    )
