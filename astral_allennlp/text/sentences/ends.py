"""Finds the full stops, question marks and exclamation marks that end a sentence.

A false end inside a name loses that name for certain, while a missed end only makes a longer
sentence, with the mark still there for the model to see. So a doubtful mark ends nothing.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import regex

from astral_allennlp.text import abbreviations
from astral_allennlp.text.sentences.function_words import NAME_PARTICLES, SENTENCE_OPENERS

_END = regex.compile(
    r"""
    (?P<mark> [\p{Sentence_Terminal}…]+ )
    (?: [\p{Sentence_Terminal}\p{Pe}\p{Pf}"']       # closing brackets and quotes
      | [\p{Pi}*_]{1,3} (?!\S) | \x20» (?!\S)       # German and French quotes, and emphasis
      | \x20["”)] (?![^\n\r])                       # a quote left alone at the end of a line
      | </\w+> | &(?:quot|r[sd]quo);                # HTML
      | \x20? \[ (?: \^? \d[\d,–\x20-]{0,20} | [a-z][a-z\d\x20]{0,20} ) \] (?!\()
      | [⁰¹²³⁴-⁹†‡]                                 # footnote marks, but not a Markdown link
      | \x20 (?: \.+ | [:;]-?[()] ) (?!\S)          # a spaced ellipsis, or a smiley
    )*
    """,
    regex.VERBOSE,
)
_WORD_BEFORE = regex.compile(r"(?r)[\w.]{0,20}")
# What comes before the full stop of `2. ` or `iv. ` in a numbered list.
_ITEM_NUMBER = regex.compile(r"(?r)(?<=(?:\A|[\n\r])[\s>#*]{0,12})(?:[\d.]{0,8}\d|[ivxIVX]{1,4})")
_DOTTED = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}{1,2}")
_WITHOUT_VOWELS = re.compile(r"[b-df-hj-np-tv-xz]{3,}", re.IGNORECASE)
_INITIAL = re.compile(r"[^\W\d]")


def find_sentence_ends(
    text: str, offsets: Sequence[tuple[int, int]], starts: Sequence[int]
) -> Iterator[int]:
    """The position among `offsets` of each word that follows the end of a sentence.

    `starts` holds the first number of each offset.
    """
    for end in _END.finditer(text):
        position = bisect_left(starts, end.end())
        if not 0 < position < len(offsets) or offsets[position - 1][1] != end.end():
            continue  # the mark is inside a word, or nothing follows it
        following = text[slice(*offsets[position])]
        if starts[position] == end.end():
            # Chinese puts no space after a sentence, but `3.5` and `a?b` hold no end.
            mark = end["mark"]
            if mark != "." and "…" not in mark and not (mark + following).isascii():
                yield position
        else:
            is_own_word = starts[bisect_left(starts, end.start())] == end.start()
            if _ends_sentence(end, following, is_own_word):
                yield position


def _ends_sentence(end: regex.Match[str], following: str, is_own_word: bool) -> bool:
    """Whether a mark with a space after it is an end.

    `is_own_word` is false where the language's rules left the mark on an abbreviation.
    """
    text, mark = end.string, end["mark"]
    word = _WORD_BEFORE.match(text, 0, end.start())[0]
    if following in (",", ";", ")"):
        return False
    if word + mark in abbreviations.EXCLAIMED_NAMES:
        return following in SENTENCE_OPENERS
    if word[:1].isupper() and following.rstrip(".") in abbreviations.COMPANY_FORMS:
        return False
    if mark.endswith(("..", "…")):
        return not following.islower()
    if mark != ".":
        # `"Go!" she said`, and `Mamma Mia! opened`.
        runs_on = following.islower() or following == "("
        return not (runs_on and (end[0] != mark or word.istitle()))
    if _ITEM_NUMBER.match(text, 0, end.start()):
        return False
    if word.lower() in abbreviations.BEFORE_NUMBERS and following[:1].isdigit():
        return False
    if not is_own_word or _may_be_abbreviation(word, following):
        leads_on = word.lower() in abbreviations.BEFORE_NAMES or _INITIAL.fullmatch(word)
        return following in SENTENCE_OPENERS and not leads_on
    return True


def _may_be_abbreviation(word: str, following: str) -> bool:
    if abbreviations.is_abbreviation(word.title() if word.isupper() else word):
        return True
    if _DOTTED.fullmatch(word) or word == "al":  # `B.Sc.` and `et al.`
        return True
    if not word.istitle():
        return False
    return (
        len(word) == 1
        or word in abbreviations.ALSO_WORDS
        or bool(_WITHOUT_VOWELS.fullmatch(word))  # `Hldgs.`
        or (following in NAME_PARTICLES and following not in ("the", "and"))  # `Fac. of Law`
    )
