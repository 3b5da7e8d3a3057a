"""Splits text into words.

spaCy's rules for each language handle contractions, abbreviations and numbers, but they look for
most punctuation only at the ends of a run (a stretch of text with no whitespace). So we first cut
out whatever is a word wherever it stands, such as a link, an HTML tag, a bracket or an emoji, and
give spaCy the pieces that are left.
"""

import html
import os
import re
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import regex

from astral_allennlp.errors import AstralError
from astral_allennlp.text.abbreviations import is_abbreviation
from astral_allennlp.text.spacy_import import import_spacy

#: The scripts that are written without spaces, as the inside of a character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"

_ALONE = rf"{UNSPACED}\p{{Extended_Pictographic}}\u3001-\u303f，！？：；（）"
_ALPHANUMERIC = rf"[\p{{L}}\p{{M}}\d--[{_ALONE}]]"
# Repeats are bounded or possessive (`*+`) wherever a match could fail, to keep the time linear.
_HOST = rf"(?:[{_ALPHANUMERIC}\-]{{1,63}}+\.){{1,8}}"
_WHOLE_WORDS = (
    # A flag, an emoji, or a letter of an unspaced script. `\X` takes quadratic time over flags.
    rf"\p{{Regional_Indicator}}{{1,2}}|(?=[{_ALONE}])\X",
    # A link. It may hold paired brackets, and does not end in punctuation.
    rf"(?<!{_ALPHANUMERIC})(?:[A-Za-z][A-Za-z\d]{{1,7}}://|www\.|{_HOST}[a-z]{{2,6}}[/?](?=\w))"
    rf"""(?:[^{_ALONE}()\[\]<>"“”«»`|—\xa0]|\([^()]*+\)|\[[a-z]*+\])+(?<![.,;:!?*_~'’…])""",
    # An e-mail address.
    rf"(?<!{_ALPHANUMERIC}){_ALPHANUMERIC}[{_ALPHANUMERIC}_.+%='\-]{{0,63}}+"
    rf"@{_HOST}(?:[a-z]{{2,}}|[A-Z]{{2,}})",
    # Dotted initials in mixed case, such as `S.p.A.`
    r"(?<![\w.])\p{Lu}\.(?:\p{Ll}\.){1,3}\p{Lu}\b\.?",
    # An HTML tag, or the start of one that has attributes. `<Ana>` is a name in brackets.
    r"</[A-Za-z][\w:\-]*+>|<(?:[a-z][a-z\d:_\-]*+|[BIP]|BR|DIV|H\d|LI|T[DHR])(?:/?>|$)",
    # Invisible marks, but for those that belong inside a word, such as a soft hyphen.
    r"(?<!\w)\p{Cf}+|[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]+",
    # A smiley.
    r"[:;]-?[()](?=[.,!]?$)",
    # Brackets, quotes, bullets, arrows and the rules of tables. Hebrew writes `"` inside acronyms.
    r"[\p{Ps}\p{Pe}<>;|\\“”«»•‣⁃\xa0\u2190-\u21ff\u2500-\u25ff]",
    r'(?<!\p{Hebrew})"|"(?!\p{Hebrew})',
    # Footnote marks, but not the power in `km²`.
    r"[†‡]|(?<=\p{L}{3}|\p{P})[⁰¹²³⁴-⁹]+",
    # Markdown's emphasis, but not the marks in `f*ck`, `2*3` or "don`t".
    r"\*\*+|~~+|``+|(?<!\p{Ll}|\d)[*`]|[*`](?!\p{Ll}|\d)",
    # Arrows and dashes, and a bullet with no space after it.
    r"[\-=]>|--+|==+|[—―…]|^[\-−+~·](?=\p{Lu}|\p{L}{3})",
    # Marks that may lie inside a number, where they stand beside a word instead.
    r"(?<=\p{L}[\p{L}.])(?:[,/–=^](?!\p{Ll})|:(?=\d))|[,/–=](?=\p{L}{2})",
    # Marks that lie inside some names (`AT&T`, `P!nk`), where they come between two words.
    r"(?<=\p{Ll})[&+!?·~](?=\p{Lu}\p{Ll})",
)
_WHOLE_WORD = regex.compile("|".join(_WHOLE_WORDS), regex.V1)
# `1.Ana` and `Lima.2`: the number of a list's item or of a footnote, with no space beside it.
_MISSING_SPACE = regex.compile(r"^\d+\.(?=\p{Lu}\p{Ll})|\p{Lu}\p{Ll}{2,}\.(?=\d{1,3}$)")
_CHARACTER_OR_REFERENCE = re.compile(r"&#?\w{1,10};|.")
_RUN = re.compile(r"\S+")
_BEFORE_STOP = re.compile(r"(?<![\w.])(\w+)\.(?!\.)")
_PLAIN_WORD = regex.compile(r"\w+|.")
_SEPARATE_ACCENT = re.compile(r"([^\W\d_])[\u0300-\u036f]+")
_SURROGATE = re.compile("[\ud800-\udfff]")

# spaCy takes time quadratic in the length of a piece, so longer ones are split by a plain rule.
_MAX_PIECE = 100
# spaCy remembers every word it meets; starting afresh keeps a stream's memory constant.
_MAX_VOCABULARY = 200_000
# Their spaCy tokenisers need a dictionary or another library.
_WITHOUT_RULES = {"zh", "ja", "th", "ko", "vi"}

_lock = threading.Lock()


class WordSplitter:
    """Splits text by one language's rules, and remembers how it split the commonest runs.

    >>> text = "<b>Oslo(Norway)</b>"
    >>> [text[start:end] for start, end in WordSplitter("en", False, False).find_words(text)]
    ['<b>', 'Oslo', '(', 'Norway', ')', '</b>']
    """

    def __init__(self, language: str, keep_hyphens: bool, keep_hashtags: bool) -> None:
        self._language = language
        self._keep_hyphens = keep_hyphens
        self._keep_hashtags = keep_hashtags
        # The runs, such as `cannot` and `:-)`, that the language's rules list one by one.
        self._special_cases = frozenset(_rules(language).rules)
        self._cached_ends = lru_cache(maxsize=50_000)(self._word_ends)

    def find_words(self, text: str) -> list[tuple[int, int]]:
        """Each word's (start, end). Every character but whitespace is in exactly one."""
        offsets = []
        for run in _RUN.finditer(text):
            start, stop = run.span()
            ends = self._word_ends if stop - start > _MAX_PIECE else self._cached_ends
            origin = start
            for end in ends(run[0]):
                offsets.append((start, start := origin + end))
        return offsets

    def _word_ends(self, run: str) -> Sequence[int]:
        """Where each word ends, in a run of text that holds no whitespace."""
        if self._is_plain(run):
            return (len(run),)
        if run in self._special_cases:
            return self._piece_ends(run)
        # Most other runs are a plain word and one mark, which need no rules either.
        word, mark = run[:-1], run[-1]
        is_stop = mark == "." and word[-1:].islower() and not is_abbreviation(word)
        if (is_stop or mark in ",;:") and self._is_plain(word):
            return len(word), len(run)
        decoded, places = _decode_references(run)
        ends: list[int] = []
        start = 0
        for whole in _WHOLE_WORD.finditer(decoded):
            if whole.start() > start:
                ends += (start + end for end in self._piece_ends(decoded[start : whole.start()]))
            ends.append(start := whole.end())
        if start < len(decoded):
            ends += (start + end for end in self._piece_ends(decoded[start:]))
        return ends if decoded is run else [places[end] for end in ends]

    def _is_plain(self, piece: str) -> bool:
        """English rules split letters alone, or digits alone, only in their special cases."""
        is_uniform = piece.isascii() and (piece.isalpha() or piece.isdigit())
        return is_uniform and self._language == "en" and piece not in self._special_cases

    def _piece_ends(self, piece: str) -> list[int]:
        """Where each word ends, in a piece that lies between whole words."""
        if len(piece) == 1 or self._is_plain(piece):
            return [len(piece)]
        if len(piece) > _MAX_PIECE:
            return [word.end() for word in _PLAIN_WORD.finditer(piece)]
        piece = piece.replace("\u2010", "-").replace("\u2011", "-")  # typographers' hyphens
        # spaCy knows `ö` for a letter only as one character. Here it may be `o` and an accent.
        piece = _SEPARATE_ACCENT.sub(lambda found: found[1] * len(found[0]), piece)
        cuts = {len(piece)}
        gaps = (found.end() for found in _MISSING_SPACE.finditer(piece))
        for start, end in pairwise([0, *gaps, len(piece)]):
            cuts.update(start + cut for cut in _spacy_cuts(piece[start:end], self._language))
        if self._language == "en":
            cuts -= {
                word.end(1) for word in _BEFORE_STOP.finditer(piece) if is_abbreviation(word[1])
            }
            # Other languages keep a last hyphen on its word, as in `Nord- und Südamerika`.
            if piece.endswith("-") and piece[-2].isalpha():
                cuts.add(len(piece) - 1)
        if self._keep_hyphens:
            for hyphen in regex.finditer(r"(?<=\w)-(?=\w)", piece):
                cuts -= {hyphen.start(), hyphen.end()}
        if self._keep_hashtags:
            for hashtag in regex.finditer(r"(?<!\w)[#@]\w+", piece):
                cuts -= set(range(hashtag.start() + 1, hashtag.end()))
        return sorted(cuts - {0})


def _decode_references(run: str) -> tuple[str, Sequence[int]]:
    """The run with `&amp;` and its like as one character each, and where each character began."""
    if "&" not in run:
        return run, range(len(run) + 1)
    characters: list[str] = []
    lengths = []
    for unit in _CHARACTER_OR_REFERENCE.findall(run):
        character = html.unescape(unit)
        is_one = len(character) == 1
        characters += ("\xa0" if character.isspace() else character) if is_one else unit
        lengths += [len(unit)] if is_one else [1] * len(unit)
    return "".join(characters), list(accumulate(lengths, initial=0))


def _spacy_cuts(piece: str, language: str) -> list[int]:
    with _lock:
        rules = _rules(language)
        # spaCy encodes to UTF-8, which a lone surrogate has no place in.
        cuts = [token.idx for token in rules(_SURROGATE.sub("\ufffd", piece))]
        if len(rules.vocab) > _MAX_VOCABULARY:
            _rules.cache_clear()
    return cuts


def _recover_from_fork() -> None:
    """A forked process has no thread to finish with spaCy's tokeniser, if one was using it."""
    if _lock.locked():
        _rules.cache_clear()
        _lock.release()


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_recover_from_fork)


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
