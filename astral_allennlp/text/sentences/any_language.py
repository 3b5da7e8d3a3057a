"""Amends the ends of sentences for text whose language is not known.

No list holds every language's abbreviations, so more full stops are doubtful than in English.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import regex

from astral_allennlp.text.sentences.function_words import word_set

#: Titles and parts of addresses, which stand before a name. Those with no vowel need no listing.
_BEFORE_NAMES = word_set(
    """
    al apdo arq av avda ave avv col cra ctra dhr doc doç dona dott dra dña eng exma exmo fru hab
    ing inż ir lic mag mah cad sok mevr mme mlle pje pza sig sra srta sta ste sto ul urb
    акад бул вул ген гор им наб обл пер пос проф просп тов ул δρ αγ λεωφ οδ
    """
)
_SHORT_WORD = regex.compile(
    r"""
      \X | \d\d                         # an initial, or an ordinal as in `1. FC Köln`
    | (?i: [b-df-hj-np-tv-xz]{2,4} | [бвгджзклмнпрстфхцчшщ]{2,4} )
    | (?=\p{Devanagari}) \X\X           # an initial, which is spelt as it sounds
    """,
    regex.VERBOSE,
)
_WORD_AND_STOP = regex.compile(r"(?r)(?<!\w)(\w{1,20})[.．]")
_OTHER_END = regex.compile(
    r"""
      (?<=\p{Greek}) [;\u037e] (?=\s)           # Greek's question mark
    | (?<=\p{Armenian}) : (?=\s)                # as keyboards type Armenian's full stop
    | [។៕།]+                                    # Khmer and Tibetan
    | (?<=ครับ|ค่ะ|นะคะ|ไหม|แล้ว|ด้วย|ແລ້ວ) (?=\s)   # Thai and Lao: a space after a final particle
    """,
    regex.VERBOSE,
)


def amend_sentence_ends(text: str, starts: Sequence[int], ends: Iterable[int]) -> set[int]:
    """`starts` has each word's place in the text, and `ends` the words that follow an end."""
    sure = {position for position in ends if not _is_doubtful(text, starts, position)}
    return sure | {bisect_left(starts, end.end()) for end in _OTHER_END.finditer(text)}


def _is_doubtful(text: str, starts: Sequence[int], position: int) -> bool:
    last = starts[position - 1]
    stop = last + len(text[last : starts[position]].rstrip())
    if not (found := _WORD_AND_STOP.match(text, 0, stop)):
        return False
    word, next_letter = found[1], text[starts[position]]
    return (
        next_letter.islower() or word.lower() in _BEFORE_NAMES or bool(_SHORT_WORD.fullmatch(word))
    )
