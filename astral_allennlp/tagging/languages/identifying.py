"""Says whether some words are English, are plainly in another language, or leave that in doubt."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from typing import Any

import regex

from astral_allennlp.tagging.languages.english_words import (
    ENGLISH_WORDS,
    NEUTRAL_WORDS,
    SHARED_WORDS,
)

_OTHER_LETTER = r"[\p{L}--[\p{Latin}\p{Greek}\p{Common}]]"
#: English has Greek letters in formulas, as in `αβ`, and single letters of any script in smileys.
_OTHER_SCRIPT = regex.compile(
    rf"{_OTHER_LETTER}(?:\p{{M}}|{_OTHER_LETTER})|[\p{{Han}}\p{{Hangul}}]"
    r"|(?:[\p{Greek}&&\p{L}]\p{M}*){3}",
    regex.V1,
)
_NOT_LATIN = regex.compile(r"[\p{L}--[\p{Latin}\p{Common}]]", regex.V1)
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}'’-]*")

#: No text with this share of common English words is mostly in another language.
_SURELY_ENGLISH = 0.3
#: With fewer lower-case words than this that may be foreign, a text is too short to judge.
_MIN_OTHERS = 2
#: So is one with fewer words than this in all, which may be one name in lower case.
_MIN_WORDS = 5
#: So many words in capitals are read as prose. Fewer are more often a name or a row of a table.
_MIN_IN_CAPITALS = 8
#: The identifier's time grows with the text, and this many words are enough for it.
_SAMPLE_WORDS = 40
#: Its labels for English, for Nigerian Pidgin, which it sees in English slang, and for no language.
_NOT_FOREIGN = ("en", "pcm", "zxx")
#: The most probability that those may have together, in a foreign text.
_MAX_ENGLISH = 0.03
#: The least that its likeliest language must have. Jargon and lists of names resemble none.
_MIN_LIKELIEST = 0.3


class Verdict(Enum):
    ENGLISH = auto()
    FOREIGN = auto()
    #: Too short to tell, or only names and numbers.
    DOUBTFUL = auto()


def count_english(words: Sequence[str]) -> int:
    """How many are common English words. In English prose, that is over a third."""
    return sum(map(ENGLISH_WORDS.__contains__, words))


def is_surely_english(words: Sequence[str]) -> bool:
    """The cheap test, which most English passes."""
    return count_english(words) >= _SURELY_ENGLISH * len(words)


def has_other_script(words: Sequence[str]) -> bool:
    """Whether even one name is written in a script other than Latin.

    >>> has_other_script(["Ask", "Иван"]), has_other_script(["Add", "5", "μg"])
    (True, False)
    """
    text = "".join(words)
    if text.isascii():
        return False
    # Each letter of Thai or Japanese is a word, so the letters are read with no spaces between.
    return _OTHER_SCRIPT.search(text) is not None


def is_in_other_script(words: Sequence[str]) -> bool:
    """Whether most of a sentence is. An English sentence may quote a name in any script."""
    if not has_other_script(words):
        return False
    others, latin = list(filter(_NOT_LATIN.search, words)), _prose(words)
    english = count_english(latin) + sum(word.lower() in SHARED_WORDS for word in latin)
    latin_is_only_names = not english and not any(map(str.islower, latin))
    if latin_is_only_names and not all(map(str.istitle, others)):
        return True
    # A letter of an unspaced script is about half a word.
    return sum(min(len(word), 2) for word in others) / 2 >= len(latin) + english


def judge_latin(words: Sequence[str]) -> Verdict:
    """The verdict on words in the Latin script.

    Names say nothing of the language around them, so the lower-case words must be foreign too.

    >>> judge_latin("Gestern fuhr Ana mit dem Zug nach Lima".split()).name
    'FOREIGN'
    >>> judge_latin("Jürgen Müller , Düsseldorf".split()).name
    'DOUBTFUL'
    """
    common = count_english(words)
    if common and is_surely_english(words):
        return Verdict.ENGLISH
    prose = _prose(words)
    if len(prose) >= _MIN_IN_CAPITALS and all(map(str.isupper, prose)):
        prose = list(map(str.lower, prose))
    lower_case = list(filter(str.islower, prose))
    others = sum(word not in ENGLISH_WORDS and word not in NEUTRAL_WORDS for word in lower_case)
    if (
        others >= _MIN_OTHERS
        and len(prose) >= _MIN_WORDS
        and others > _others_allowed(prose)
        and _is_unlike_english(prose, lower_case)
    ):
        return Verdict.FOREIGN
    return Verdict.ENGLISH if common else Verdict.DOUBTFUL


def _prose(words: Sequence[str]) -> list[str]:
    """The words without links, numbers, handles and hashtags."""
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if before not in ("@", "#")
        and (word.isascii() and word.isalpha() or _LATIN_WORD.fullmatch(word))
    ]


def _others_allowed(prose: Sequence[str]) -> int:
    """How many other words its common English ones vouch for, with no call to the identifier.

    A word such as `in` counts only beside surer ones, and a capital in mid-text marks a title.
    """
    sure = 2 * count_english([prose[0], *filter(str.islower, prose[1:])])
    return sure and sure + min(sure, sum(word.lower() in SHARED_WORDS for word in prose))


def _is_unlike_english(prose: Sequence[str], lower_case: Sequence[str]) -> bool:
    if _probabilities(lower_case)[0] > _MAX_ENGLISH:
        return False
    english, likeliest = _probabilities(prose)
    return english <= _MAX_ENGLISH and likeliest >= _MIN_LIKELIEST


def _probabilities(words: Sequence[str]) -> tuple[float, float]:
    """The identifier's probability of English, and of the likeliest language."""
    ranking = _identifier().rank(" ".join(words[:_SAMPLE_WORDS]))
    return sum(p for language, p in ranking if language in _NOT_FOREIGN), ranking[0][1]


@cache
def _identifier() -> Any:
    """It takes about a second and 75 MB to load, which plain English never pays."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
