"""Splits a run of text that holds no whitespace into words."""

import re
import threading
from functools import cache, lru_cache
from typing import Any

import regex

from astral_allennlp.errors import AstralError
from astral_allennlp.text.spacy_import import import_spacy

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_ALONE = (
    rf"{UNSPACED}\p{{Extended_Pictographic}}\U0001f1e6-\U0001f1ff\u200b\u3001-\u303f，！？：；（）"
)
# A letter of an unspaced script or an emoji; an invisible mark before a word; anything else.
_PIECES = regex.compile(rf"(?P<whole>(?=[{_ALONE}])\X|\p{{Cf}}+)|[^{_ALONE}]+")
_PLAIN_WORDS = regex.compile(r"(?:https?://|www\.).+|\w+|.")
_SURROGATE = re.compile("[\ud800-\udfff]")

# spaCy takes time quadratic in the length of a run, so longer ones are split by a plain rule.
_LONGEST_RUN = 100
# spaCy remembers every word it meets; starting afresh keeps a stream's memory constant.
_MOST_REMEMBERED = 200_000
# Their spaCy tokenisers need a dictionary or another library.
_WITHOUT_RULES = {"zh", "ja", "th", "ko", "vi"}

_lock = threading.Lock()


def split_run(run: str, language: str, keep_hyphens: bool, keep_hashtags: bool) -> list[str]:
    """Words that, joined, give `run` back."""
    # English rules part a run of plain letters only where it is one of their listed cases.
    if language == "en" and run.isascii() and run.isalpha() and run not in _rules(language).rules:
        return [run]
    words: list[str] = []
    for piece in _PIECES.finditer(run):
        if piece["whole"]:
            words.append(piece[0])
        elif len(piece[0]) > _LONGEST_RUN:
            words += _PLAIN_WORDS.findall(piece[0])
        else:
            words += _split_piece(piece[0], language, keep_hyphens, keep_hashtags)
    return words


@lru_cache(maxsize=50_000)
def _split_piece(piece: str, language: str, keep_hyphens: bool, keep_hashtags: bool) -> list[str]:
    with _lock:
        rules = _rules(language)
        # spaCy encodes to UTF-8, which a lone surrogate has no place in.
        cuts = {token.idx for token in rules(_SURROGATE.sub("\ufffd", piece))}
        if len(rules.vocab) > _MOST_REMEMBERED:
            _rules.cache_clear()
    if keep_hyphens:
        for hyphen in regex.finditer(r"(?<=\w)-(?=\w)", piece):
            cuts -= {hyphen.start(), hyphen.end()}
    if keep_hashtags:
        for hashtag in regex.finditer(r"(?<!\w)[#@]\w+", piece):
            cuts -= set(range(hashtag.start() + 1, hashtag.end()))
    starts = sorted(cuts)
    return [piece[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


@cache
def _rules(language: str) -> Any:
    spacy = import_spacy()
    try:
        return spacy.blank("xx" if language in _WITHOUT_RULES else language).tokenizer
    except ImportError as error:
        raise AstralError(
            f"spaCy has no tokeniser for the language {language!r}; "
            "give a code such as en, es or de, or xx for any language"
        ) from error
