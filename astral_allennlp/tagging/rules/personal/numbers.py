"""Finds numbers and codes of any form, and names each by the cue before it or by its shape.

No list of countries' formats decides what is hidden, and no check digit: a mistyped card number
still gives most of the true one away.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import regex

from astral_allennlp.tagging.rules.personal.common_words import COMMON_WORDS
from astral_allennlp.tagging.rules.personal.cues import Cue
from astral_allennlp.tagging.rules.personal.recognisers import Recogniser, compile_pattern
from astral_allennlp.text.document import Span

#: With no cue, a number is an identifier from this many digits, and a word from `_CODE_DIGITS`.
_NUMBER_DIGITS = 5
_CODE_DIGITS = 3
#: A cue names a number that is at most this many characters, and this many words, after it.
_CUE_REACH = 60
_CUE_WORDS = 5
_LONGEST_SHAPE = 40

_WORD = regex.compile(r"[^\W_][\w./-]*+")
_DIGIT = regex.compile(r"\d")
_LETTER = regex.compile(r"\p{L}")
_LETTERS = regex.compile(r"\p{L}+")
_BETWEEN_GROUPS = frozenset({" ", "  ", "(", ")", " (", ") ", ")-", "-(", " - ", "- ", " -", " / "})
#: An ordinal, or a word such as `cells/mm3`, is no group of a longer number.
_STANDS_ALONE = regex.compile(r"\p{Ll}{5}|(?i:^\d{1,3}(?:st|nd|rd|th)$)")
_SENTENCE_END = regex.compile(r"\p{L}{4}[.!?]\s|[!?;、\0]|\p{L}[^\n:]{0,60}\n")
_PARTS = {"year": r"(?:1[5-9]|20)\d\d", "count": r"\d{1,3}"}
_YEAR = compile_pattern("<<year>>", _PARTS)
_SUM = regex.compile(r"\d{1,9}\.\d\d")
#: These are no identifiers unless a cue comes straight before them.
_ORDINARY = compile_pattern(
    r"""
      (?:(?i:mid|early|late|pre|post)-)?<<year>>s?(?:(?:\ ?[-/]\ ?|\ \(?)(?:<<year>>|\d\d)){0,12}+
    | <<count>>\ \(?<<year>> | <<year>>\)?\ \(?<<count>>
    | (?:\d{1,4}/<<year>>|<<year>>/\d{1,4})(?:/\p{L}{2,3})?(?:\ ?\(\d\d?|\ \d\d?)?   # a law
    | <<count>>\ ?[-/x]\ ?<<count>> | \d{1,3}0\ ?[-/x]\ ?\d{1,3}0          # a range or a size
    | [1-9]\d{0,2}0{3,6} | [1-9]\d{0,2}(?:[.\ ]\d{3})?[.\ ]000             # a round number
    | (?:\d{1,4}\.\d{1,2}(?:\ ?-\ ?|[/\ ]|$)){1,12}+ | \d{1,2}\.\d{1,15} | \d{1,9}\.\d\d
    | [1-9]\d{0,2}\.\d{3}
    | v?\d{1,2}(?:\.\d{1,2}){1,2}                                        # a version
    | \d{1,4}(?:st|nd|rd|th|s|(?:-\p{Ll}{3,12}){1,3})                    # 101st, 100-year-old
    """,
    _PARTS,
)
#: With few digits, these are still no words: `maryk77`, `x7Kq2mPz`.
_MADE_UP = compile_pattern(
    r"""
      (?!(?i:covid|windows|base|[u]?int|float|level|page|step|figure|table|office)[_.]?\d)
      \p{L}[\p{L}_.]{3,30}+\d\d\p{L}{0,12}
    | \p{L}{2,20}+[_.][\p{L}_.]{2,20}+\d
    | (?=[\w-]{7})\d{0,2}+\p{L}[\p{L}_-]{0,20}+\d[\p{L}_-]{1,20}+\d[\w-]{0,20}
    | \p{L}{2,20}+\d[\p{L}_]{3,20}
    | (?=.{7})(?=.{0,12}\d\d)[A-Z\d]{1,4}(?:-[A-Z\d]{1,4}){1,3}              # a plate: 04-TK-KB
    """,
    _PARTS,
)


def find_numbers(
    text: str, cues: Sequence[Cue], recognisers: Sequence[Recogniser]
) -> Iterator[Span]:
    """`recognisers` name the numbers. One that none of them names is an ID."""
    naming = [cue for cue in cues if cue.meaning.number_label]
    cue_ends = [cue.end for cue in naming]
    for groups in _runs(text, {cue.start for cue in cues}):
        with_digits = [(start, end) for start, end in groups if _DIGIT.search(text, start, end)]
        if not with_digits:
            continue
        start, end = with_digits[0][0], with_digits[-1][1]
        number = text[start:end]
        label, distance = None, None
        if before := bisect_right(cue_ends, start):
            distance = _words_between(text, cue_ends[before - 1], groups[0][0])
            label = None if distance is None else naming[before - 1].meaning.number_label
        if _is_identifier(number, text[groups[0][0] : groups[-1][1]], distance):
            label = label or _label_by_shape(number, recognisers)
            if label not in ("PHONE", "CARD"):  # these have no letters around them
                start, end = groups[0][0], groups[-1][1]
            yield Span(*_with_brackets(text, start, end), label, 1.0)


def _runs(text: str, cue_starts: set[int]) -> Iterator[list[tuple[int, int]]]:
    """Neighbouring groups, each with a digit or of a few capitals: `QQ 12 34 56 C`."""
    run: list[tuple[int, int]] = []
    was_alone = False
    for match in _WORD.finditer(text):
        word, start = match[0].rstrip("./_-"), match.start()
        if word.isalpha() and not word.isupper():
            continue
        are_capitals = len(word) <= 4 and word.isupper() and start not in cue_starts
        if _DIGIT.search(word) or (are_capitals and (word.lower() not in COMMON_WORDS)):
            is_alone = bool(_STANDS_ALONE.search(word))
            if run and (is_alone or was_alone or text[run[-1][1] : start] not in _BETWEEN_GROUPS):
                yield run
                run = []
            run.append((start, start + len(word)))
            was_alone = is_alone
    if run:
        yield run


def _words_between(text: str, cue_end: int, start: int) -> int | None:
    """None if the cue is too far back, or in another sentence."""
    if start - cue_end > _CUE_REACH:
        return None
    gap = text[cue_end:start]
    words = len(_LETTERS.findall(gap))
    is_cut_off = _SENTENCE_END.search(gap) or (words and gap.startswith(". "))
    return None if words > _CUE_WORDS or is_cut_off else words


def _is_identifier(number: str, with_capitals: str, words_from_cue: int | None) -> bool:
    digits = len(_DIGIT.findall(number))
    is_cued = words_from_cue is not None
    is_close = words_from_cue is not None and words_from_cue <= 2
    has_letters = bool(_LETTER.search(with_capitals if is_cued else number))
    if _ORDINARY.fullmatch(number):
        is_plain = number.isdigit() or digits >= _NUMBER_DIGITS or with_capitals != number
        is_plain = is_plain and not _SUM.fullmatch(number)
        is_year = _YEAR.fullmatch(with_capitals) and words_from_cue
        return is_close and is_plain and not is_year
    if has_letters:
        is_made_up = digits < _CODE_DIGITS and _MADE_UP.fullmatch(number)
        return digits >= _CODE_DIGITS or bool(is_made_up) or (is_close and len(with_capitals) > 4)
    return digits >= (3 if is_close else 4 if is_cued else _NUMBER_DIGITS)


def _label_by_shape(number: str, recognisers: Sequence[Recogniser]) -> str:
    for recogniser in recognisers if len(number) <= _LONGEST_SHAPE else ():
        if any(shape.fullmatch(number) for shape in recogniser.number_shapes):
            return recogniser.label
    return "ID"


def _with_brackets(text: str, start: int, end: int) -> tuple[int, int]:
    """Takes in the other half of each bracket, as in `(020) 7946 0958`."""
    unclosed = text.count("(", start, end) - text.count(")", start, end)
    start -= unclosed < 0 and text[start - 1 : start] == "("
    end += unclosed > 0 and text[end : end + 1] == ")"
    return start, end
