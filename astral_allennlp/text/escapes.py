"""Reads a text as a person would see it, had its escapes been decoded, and keeps the way back."""

import html
import json
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from unicodedata import normalize
from urllib.parse import unquote

import regex

from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.text.tokeniser import Tokeniser

_CONTINUATION = "%[89abAB][0-9a-fA-F]"
_ESCAPE = regex.compile(
    rf"""
      (?P<json> \\u[dD][89abAB][0-9a-fA-F]{{2}}\\u[0-9a-fA-F]{{4}} | \\u[0-9a-fA-F]{{4}}
              | \\["/] | \\[nrt](?!\p{{Ll}}) )      # but C:\nancy is a path
    | (?P<url> %[0-7][0-9a-fA-F] | %[c-fC-F][0-9a-fA-F](?:{_CONTINUATION}){{1,3}} )
    | (?P<html> &\#?\w{{1,10}}; )
    | (?P<accent> [\u0300-\u036f] )
    | [\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]     # these are invisible
    """,
    regex.VERBOSE,
)
_ESCAPE_SIGN = regex.compile(r"[\\%&]")


@dataclass(frozen=True)
class Unescaped:
    r"""A text with the escapes of JSON, links and HTML decoded, and nothing invisible in it.

    >>> plain = unescape(r"by Jos\u00e9%20Paz")
    >>> plain.text, plain.original_extent(3, 7)
    ('by José Paz', (3, 12))
    """

    text: str
    #: The (start, end) of each decoded escape in `text`, and in the original.
    _decoded: list[tuple[int, int]]
    _written: list[tuple[int, int]]

    def original_extent(self, start: int, end: int) -> tuple[int, int]:
        """Where some characters were in the original. An escape is never cut."""
        if before := bisect_right(self._decoded, start, key=lambda extent: extent[0]):
            past, written = start - self._decoded[before - 1][1], self._written[before - 1]
            start = written[0] if past < 0 else written[1] + past
        if before := bisect_left(self._decoded, end, key=lambda extent: extent[0]):
            end = self._written[before - 1][1] + max(end - self._decoded[before - 1][1], 0)
        return start, end

    def original_span(self, span: Span) -> Span:
        start, end = self.original_extent(span.start, span.end)
        return replace(span, start=start, end=end)


def unescape(text: str) -> Unescaped | None:
    """None if the text has no escapes."""
    if text.isascii() and not _ESCAPE_SIGN.search(text):
        return None
    parts: list[str] = []
    decoded: list[tuple[int, int]] = []
    written: list[tuple[int, int]] = []
    position = length = 0
    for match in _ESCAPE.finditer(text):
        start, end = match.span()
        if match["accent"]:  # it joins the letter before it, unless that has been decoded
            start = max(start - 1, position)
            plain = normalize("NFC", text[start:end])
        else:
            plain = _decode(match)
        if plain != text[start:end]:
            parts += [text[position:start], plain]
            length += start - position + len(plain)
            decoded.append((length - len(plain), length))
            written.append((start, position := end))
    return Unescaped("".join([*parts, text[position:]]), decoded, written) if parts else None


def as_read(text: str) -> str:
    return plain.text if (plain := unescape(text)) else text


def with_escapes_read(document: Document, tokeniser: Tokeniser) -> Document:
    """Splits a text that has escapes into the words that it spells, for a model to read."""
    text, unescaped = document.text, unescape(document.text)
    if not unescaped or not (read := tokeniser(unescaped.text).sentences):
        return document
    sentences, position = [], 0
    for sentence in read:
        words: list[tuple[tuple[int, int], str]] = []
        for extent, word in zip(
            sentence.offsets, sentence.plain_words or sentence.words, strict=True
        ):
            start, end = unescaped.original_extent(*extent)
            words += _unseen_words(text, position, start)
            if end > position:  # one escape may spell two words
                words.append(((max(start, position), end), word))
                position = end
        if sentence is read[-1]:
            words += _unseen_words(text, position, len(text))
        if words:
            offsets, plain = zip(*words, strict=True)
            written = tuple(text[start:end] for start, end in offsets)
            sentences.append(Sentence(written, offsets=offsets, plain_words=plain))
    return replace(document, sentences=tuple(sentences))


def _unseen_words(text: str, start: int, end: int) -> list[tuple[tuple[int, int], str]]:
    """Escaped spaces. Each is a word of the text, and none to the model."""
    return [(match.span(), "") for match in regex.finditer(r"\S+", text, pos=start, endpos=end)]


def _decode(match: regex.Match[str]) -> str:
    if match["json"]:
        return json.loads(f'"{match[0]}"')
    if match["url"]:
        return unquote(match[0])
    return html.unescape(match[0]) if match["html"] else ""
