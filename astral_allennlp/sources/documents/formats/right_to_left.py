"""Puts the lines of a PDF that have Arabic or Hebrew into the order in which they are read.

A PDF only says where each glyph is. PDFium turns some words round and not others, and swaps the
words of a name that runs against its line, so the order is worked out from the glyphs' places.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import cos
from typing import NamedTuple

import regex
from more_itertools import split_at
from pypdfium2 import PdfTextPage
from pypdfium2 import raw as pdfium

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_MARKS = regex.compile(r"\p{M}+")
#: PDFium spells these ligatures forwards. It spells any other glyph of several letters backwards.
_LIGATURE = regex.compile("\u0644[\u0622\u0623\u0625\u0627]|\u0627\u0644\u0644\u0647")
#: Over a line's directions, which have a letter for each glyph: R, L, D for a digit, S for what
#: may part digits, and N for the rest.
_NUMBER = regex.compile("D+(?:SD+)*")
_RUN_OF_R = regex.compile("R(?:[^L]*R)?")
_RUN_OF_L = regex.compile(f"L(?:[^R]*[LD])?|{_NUMBER.pattern}")
#: What a page's text has for PDFium's codes of a line's last hyphen, and of nothing.
_CODES = {0: "", 2: "\ufffe", 3: ""}
#: The cosine of the steepest slant at which a line still counts as level.
_LEVEL = 0.9


class _Glyph(NamedTuple):
    text: str
    #: Its left, bottom, right and top.
    box: tuple[float, ...]
    is_level: bool = True

    @property
    def centre(self) -> float:
        return (self.box[0] + self.box[2]) / 2


def text_in_reading_order(page: PdfTextPage) -> str:
    characters = (_character(page, position) for position in range(page.count_chars()))
    lines = split_at(characters, lambda character: character.text == "\n")
    text = "\n".join(map(_line, lines))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _character(page: PdfTextPage, position: int) -> _Glyph:
    code = pdfium.FPDFText_GetUnicode(page.raw, position)
    is_level = cos(pdfium.FPDFText_GetCharAngle(page.raw, position)) > _LEVEL
    return _Glyph(_CODES.get(code, chr(code)), page.get_charbox(position), is_level)


def _line(characters: Sequence[_Glyph]) -> str:
    text = "".join(each.text for each in characters)
    # PDFium adds spaces of its own, which have no true place. So whole words are sorted.
    words = list(filter(None, split_at(characters, lambda each: not each.text.strip())))
    is_level = all(each.is_level for word in words for each in word)
    if not RIGHT_TO_LEFT.search(text) or not is_level or "\ufffe" in text:
        return text
    words.sort(key=lambda word: min(each.centre for each in word))
    glyphs = [glyph for word in words for glyph in (" ", *_from_the_left(word))][1:]
    if len(RIGHT_TO_LEFT.findall(text)) >= len(_LEFT_TO_RIGHT.findall(text)):
        return "".join(_turned(glyphs, _RUN_OF_L)[::-1])
    return "".join(_turned(glyphs, _RUN_OF_R))


def _from_the_left(word: Sequence[_Glyph]) -> list[str]:
    """Each glyph's text. A vowel mark goes with the letter that is nearest to it."""
    glyphs = list(_glyphs(word))
    marks = [each for each in glyphs if _MARKS.fullmatch(each.text)]
    letters = sorted((each for each in glyphs if each not in marks), key=lambda each: each.centre)
    texts = [each.text for each in letters] or [""]
    for mark in marks:
        distances = [abs(each.centre - mark.centre) for each in letters] or [0]
        texts[distances.index(min(distances))] += mark.text
    return texts


def _glyphs(word: Sequence[_Glyph]) -> Iterator[_Glyph]:
    """The letters of one glyph have the same box."""
    for box, characters in groupby(word, lambda each: each.box):
        text = "".join(each.text for each in characters)
        is_backwards = RIGHT_TO_LEFT.search(text) and not _LIGATURE.fullmatch(text)
        yield _Glyph(text[::-1] if is_backwards else text, box)


def _turned(glyphs: Sequence[str], runs: regex.Pattern[str]) -> list[str]:
    """Reverses each of the `runs`. A number in Arabic is still read from the left."""
    turned = list(glyphs)
    for run in runs.finditer("".join(map(_direction, glyphs))):
        own = glyphs[run.start() : run.end()]
        turned[run.start() : run.end()] = (_turned(own, _NUMBER) if "R" in run[0] else own)[::-1]
    return turned


def _direction(glyph: str) -> str:
    if RIGHT_TO_LEFT.search(glyph):
        return "R"
    if _LEFT_TO_RIGHT.search(glyph):
        return "L"
    return "D" if glyph.isdecimal() else "S" if glyph in ".,:/-\u066b\u066c" else "N"
