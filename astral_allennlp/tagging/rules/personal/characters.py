"""Respells a text character for character, so that one pattern serves every script and keyboard."""

from collections.abc import Iterable
from unicodedata import category, decimal, normalize

import regex

from astral_allennlp.text.document import Span
from astral_allennlp.text.words import UNSPACED

#: Stands for each character that a rule has already accounted for.
BLANK = "\0"
# Korean has spaces, but writes a particle straight after an address or a number.
_UNSPACED_LETTER = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")
_RESPELT = {
    **dict(zip("ØøÆæŒœÞþĐđðŁłıßºª", "OoAaOoTtDddLlisoa", strict=True)),
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("“”„«»「」", '"'),
    **dict.fromkeys("，。；！？、—", "、"),  # these end a link or a password, as ASCII's may not
    **dict.fromkeys("\v\f\x85\u2028\u2029", "\n"),
    "\r": " ",
    "−": "-",
    "…": "、",
    "№": "#",
}


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate`, which is filled as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character in _RESPELT:
            plain = _RESPELT[character]
        elif character.isdecimal():
            plain = str(decimal(character))
        elif category(character) == "Pd":
            plain = "-"
        elif _UNSPACED_LETTER.match(character) or category(character) in ("No", "So"):
            plain = character
        else:
            plain = normalize("NFKD", character)[0]
        self[code] = plain
        return plain


_PLAIN = _PlainCharacters()


def plain_characters(text: str) -> str:
    """The text at the same length, with ASCII's digits, spaces and hyphens, and no accents.

    >>> plain_characters("Núñez: ٠٢٠–７９４６")
    'Nunez: 020-7946'
    """
    return text.translate(_PLAIN)


def without_unspaced_letters(text: str) -> str:
    """Turns Chinese letters and the like into `○`, so that what stands among them is a word."""
    return text if text.isascii() else _UNSPACED_LETTER.sub("○", text)


def blank_out(text: str, spans: Iterable[Span]) -> str:
    parts, position = [], 0
    for span in sorted(spans):
        if span.end > position:
            start = max(span.start, position)
            parts += [text[position:start], BLANK * (span.end - start)]
            position = span.end
    return "".join([*parts, text[position:]])
