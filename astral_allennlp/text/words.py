"""Splits a run of text that holds no whitespace into words.

spaCy's rules for each language handle contractions, abbreviations and numbers, but they look for
most punctuation only at the ends of a run. So we first cut out whatever is a word wherever it
stands (an address, an HTML tag, a bracket, an emoji), and give spaCy the pieces that are left.
"""

import html
import re
import threading
from collections.abc import Iterator, Sequence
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
    # A link. It may hold paired brackets, and does not end in punctuation.
    rf"(?<!{_ALPHANUMERIC})(?:[A-Za-z][A-Za-z\d]{{1,7}}://|www\.|{_HOST}[a-z]{{2,6}}[/?](?=\w))"
    rf"""(?:[^{_ALONE}()\[\]<>"“”«»`|—\xa0]|\([^()]*+\)|\[[a-z]*+\])+(?<![.,;:!?*_~'’…])""",
    # An e-mail address.
    rf"(?<!{_ALPHANUMERIC}){_ALPHANUMERIC}[{_ALPHANUMERIC}_.+%='\-]{{0,63}}+"
    rf"@{_HOST}(?:[a-z]{{2,}}|[A-Z]{{2,}})",
    # An HTML tag, or the start of one that has attributes. `<Ana>` is a name in brackets.
    r"</[A-Za-z][\w:\-]*+>|<(?:[a-z][a-z\d:_\-]*+|[BIP]|BR|DIV|H\d|LI|T[DHR])(?:/?>|$)",
    # A flag, an emoji, or a letter of an unspaced script. `\X` takes quadratic time over flags.
    rf"\p{{Regional_Indicator}}{{1,2}}|(?=[{_ALONE}])\X",
    # Invisible marks, but for those that belong inside a word, such as a soft hyphen.
    r"(?<!\w)\p{Cf}+|[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]+",
    # A smiley.
    r"[:;]-?[()](?=[.!]?$)",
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
_PLAIN_WORD = regex.compile(r"\w+|.")
_SURROGATE = re.compile("[\ud800-\udfff]")

# spaCy takes time quadratic in the length of a piece, so longer ones are split by a plain rule.
_MAX_PIECE = 100
# spaCy remembers every word it meets; starting afresh keeps a stream's memory constant.
_MAX_VOCABULARY = 200_000
# Their spaCy tokenisers need a dictionary or another library.
_WITHOUT_RULES = {"zh", "ja", "th", "ko", "vi"}

_lock = threading.Lock()


def split_run(run: str, language: str, keep_hyphens: bool, keep_hashtags: bool) -> list[str]:
    """Words that, joined, give `run` back.

    >>> split_run("<b>Oslo(Norway)</b>", "en", False, False)
    ['<b>', 'Oslo', '(', 'Norway', ')', '</b>']
    """
    if _is_plain(run, language):
        return [run]
    split = _split_run if len(run) > _MAX_PIECE else _split_short_run
    return split(run, language, keep_hyphens, keep_hashtags)


def _is_plain(piece: str, language: str) -> bool:
    """English rules split a run of plain letters only if it is one of their listed cases."""
    is_letters = piece.isascii() and piece.isalpha()
    return language == "en" and is_letters and piece not in _rules(language).rules


def _split_run(run: str, language: str, keep_hyphens: bool, keep_hashtags: bool) -> list[str]:
    decoded, places = _decode_references(run)
    cuts = {0, len(decoded)}
    for start, piece in _pieces(decoded, language):
        cuts |= {start, start + len(piece)}
        if len(piece) > 1 and not _is_plain(piece, language):
            cuts.update(start + cut for cut in _cuts(piece, language, keep_hyphens, keep_hashtags))
    return [run[places[start] : places[end]] for start, end in pairwise(sorted(cuts))]


_split_short_run = lru_cache(maxsize=50_000)(_split_run)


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


def _pieces(run: str, language: str) -> Iterator[tuple[int, str]]:
    """The stretches between whole words, each with its position. Some are empty."""
    start = 0
    if run not in _rules(language).rules:  # such as the smiley `:-)`
        for word in _WHOLE_WORD.finditer(run):
            yield start, run[start : word.start()]
            start = word.end()
    yield start, run[start:]


def _cuts(piece: str, language: str, keep_hyphens: bool, keep_hashtags: bool) -> set[int]:
    """The positions in a piece at which a word begins."""
    if len(piece) > _MAX_PIECE:
        return {word.start() for word in _PLAIN_WORD.finditer(piece)}
    piece = piece.replace("\u2010", "-").replace("\u2011", "-")  # typographers' hyphens
    cuts: set[int] = set()
    edges = [0, *(found.end() for found in _MISSING_SPACE.finditer(piece)), len(piece)]
    for start, end in pairwise(edges):
        cuts.update(start + cut for cut in _spacy_cuts(piece[start:end], language))
    if language == "en":
        for word in re.finditer(r"(?<![\w.])(\w+)\.(?!\.)", piece):
            if is_abbreviation(word[1]):
                cuts.discard(word.end(1))
        # Other languages keep it on the word, as in `Nord- und Südamerika`.
        if piece.endswith("-") and piece[-2].isalpha():
            cuts.add(len(piece) - 1)
    if keep_hyphens:
        for hyphen in regex.finditer(r"(?<=\w)-(?=\w)", piece):
            cuts -= {hyphen.start(), hyphen.end()}
    if keep_hashtags:
        for hashtag in regex.finditer(r"(?<!\w)[#@]\w+", piece):
            cuts -= set(range(hashtag.start() + 1, hashtag.end()))
    return cuts


def _spacy_cuts(piece: str, language: str) -> list[int]:
    with _lock:
        rules = _rules(language)
        # spaCy encodes to UTF-8, which a lone surrogate has no place in.
        cuts = [token.idx for token in rules(_SURROGATE.sub("\ufffd", piece))]
        if len(rules.vocab) > _MAX_VOCABULARY:
            _rules.cache_clear()
    return cuts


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
