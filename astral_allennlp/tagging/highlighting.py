"""A text with its entities marked, for a notebook or a terminal."""

import re
from collections.abc import Callable, Iterable, Sequence
from html import escape

from astral_allennlp.text.direction import direction_marks
from astral_allennlp.text.document import Span
from astral_allennlp.text.nesting import Bracket, brackets

# A terminal would obey these, or fail to encode them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def for_terminal(text: str, entities: Iterable[Span], colour: bool) -> str:
    """The text, with `[Oslo]LOC` for each entity, whose offsets count characters."""
    bold, cyan, plain = ("\x1b[1m", "\x1b[36m", "\x1b[0m") if colour else ("", "", "")
    spans = list(entities)

    def mark(bracket: Bracket, is_inner: bool) -> str:
        label = printable(spans[bracket.number].label)
        return f"{bold}[" if bracket.opens else f"]{plain}{cyan}{label}{plain}{bold * is_inner}"

    return _marked(text, spans, printable, mark)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def as_html(text: str, spans: Sequence[Span], labels: Sequence[str]) -> str:
    """`labels` are all the model's types, whose order decides their colours."""
    places = [bracket.position for bracket in brackets(spans)]
    directions = dict(zip(places, direction_marks(text, places), strict=True))

    def mark(bracket: Bracket, is_inner: bool) -> str:
        span, direction = spans[bracket.number], directions[bracket.position]
        return _opening(span, labels, is_inner) if bracket.opens else _closing(span, direction)

    # The classes stop a notebook from typesetting what lies between two dollar signs.
    # `plaintext` gives each line the direction of its own first letter.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        'style="white-space:pre-wrap;line-height:2.2;unicode-bidi:plaintext;text-align:start">'
        f"{_marked(text, spans, escape, mark)}</div>"
    )


def _marked(
    text: str, spans: Sequence[Span], safe: Callable[[str], str], mark: Callable[..., str]
) -> str:
    """The text made `safe`, with `mark(bracket, is_inner)` where each span opens and closes."""
    parts, position, depth = [], 0, 0
    for bracket in brackets(spans):
        depth += 1 if bracket.opens else -1
        parts += [safe(text[position : bracket.position]), mark(bracket, depth > bracket.opens)]
        position = bracket.position
    return "".join([*parts, safe(text[position:])])


def _opening(entity: Span, labels: Sequence[str], inner: bool) -> str:
    # Steps of the golden angle keep the colours of any number of types apart.
    hue = 210 + 137.5 * [*labels, entity.label].index(entity.label)
    # An outline shows an entity inside another of its own type.
    shape = "padding:.05em .25em;outline:1px solid #1d243366" if inner else "padding:.25em .4em"
    return (
        f'<mark title="score {entity.score:.2f}" style="color:#1d2433;{shape};'
        f'border-radius:.35em;background:hsl({hue} 80% 86%)">'
    )


def _closing(entity: Span, direction: str) -> str:
    # The label is isolated, so it takes no part in ordering right-to-left text around it.
    return (
        '<b dir="ltr" style="unicode-bidi:isolate;white-space:nowrap;margin:0 .3em;font-size:.7em">'
        f"{escape(entity.label)}</b>{direction}</mark>"
    )
