"""A text with its entities marked, for a notebook or a terminal."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from astral_allennlp.text.direction import direction_marks
from astral_allennlp.text.document import Span

if TYPE_CHECKING:
    from astral_allennlp.tagging.results import Entity

# A terminal would obey these, or fail to encode them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def for_terminal(text: str, spans: Iterable[Span], colour: bool) -> str:
    """The text, with `[Oslo]LOC` for each span of its characters."""
    bold, cyan, plain = ("\x1b[1m", "\x1b[36m", "\x1b[0m") if colour else ("", "", "")
    parts, position = [], 0
    for span in spans:
        name, label = printable(text[span.start : span.end]), printable(span.label)
        parts.append(printable(text[position : span.start]))
        parts.append(f"{bold}[{name}]{plain}{cyan}{label}{plain}")
        position = span.end
    return "".join([*parts, printable(text[position:])])


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def as_html(text: str, entities: Sequence["Entity"], labels: Sequence[str]) -> str:
    parts, position = [], 0
    directions = direction_marks(text, [entity.end for entity in entities])
    for entity, direction in zip(entities, directions, strict=True):
        # Steps of the golden angle keep the colours of any number of types apart.
        hue = 210 + 137.5 * [*labels, entity.label].index(entity.label)
        parts += [escape(text[position : entity.start]), _mark(entity, hue, direction)]
        position = entity.end
    parts.append(escape(text[position:]))
    # The classes stop a notebook from typesetting what lies between two dollar signs.
    # `plaintext` gives each line the direction of its own first letter.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        'style="white-space:pre-wrap;line-height:2.2;unicode-bidi:plaintext;text-align:start">'
        f"{''.join(parts)}</div>"
    )


def _mark(entity: "Entity", hue: float, direction: str) -> str:
    # The label is isolated, so it takes no part in ordering right-to-left text around it.
    return (
        f'<mark title="score {entity.score:.2f}" style="color:#1d2433;padding:.25em .4em;'
        f'border-radius:.35em;background:hsl({hue} 80% 86%)">{escape(entity.text)}'
        '<b dir="ltr" style="unicode-bidi:isolate;white-space:nowrap;margin:0 .3em;font-size:.7em">'
        f"{escape(entity.label)}</b>{direction}</mark>"
    )
