"""Splits text into words.

spaCy's rules for each language handle contractions, abbreviations and numbers, but they look for
most punctuation only at the ends of a run (a stretch of text with no whitespace). So we first cut
out whatever is a word wherever it stands, such as a link, an HTML tag, a bracket or an emoji, and
apply those rules to the pieces that are left.
"""

import html
import re
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

import regex

from astral_allennlp.text.abbreviations import is_abbreviation
from astral_allennlp.text.affixes import AffixRules
from astral_allennlp.text.any_language import ANY_LANGUAGE, WHOLE_WORDS_OF_ANY_LANGUAGE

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
_BEFORE_STOP = re.compile(r"(?<![\w.])(\w+)\.(?!\.)")
_PLAIN_WORD = regex.compile(r"\w+|.")
_SEPARATE_ACCENT = re.compile(r"([^\W\d_])[\u0300-\u036f]+")
_NUMBER = re.compile(r"[0-9]{1,20}(?:[.,][0-9]{1,9}){1,4}")
_BETWEEN_MARKS = re.compile(r'(["(]?)(?P<word>\w+)(?P<mark>[.,]|[;:]$|)([")]?)((?<=[")])[.,;:]|)')
_HOLDS_NO_WHOLE_WORD = re.compile(r"[A-Za-z0-9]+(?:[-'][A-Za-z0-9]+)*\.?")

# spaCy's rules take time quadratic in the length of a piece, so a plain rule splits longer ones.
_MAX_PIECE = 100
# When this many runs are remembered they are all forgotten, which keeps a stream's memory constant.
_MAX_REMEMBERED = 40_000


class WordSplitter(dict[str, tuple[str, ...]]):
    """Splits text by one language's rules. It is a dictionary from the runs that it has met to
    their words, so that a run which it remembers costs no Python code.

    >>> WordSplitter(AffixRules.of_language("en"), "en", False, False).split("<b>Oslo(Norway)</b>")
    ('<b>', 'Oslo', '(', 'Norway', ')', '</b>')
    """

    def __init__(
        self, rules: AffixRules, language: str, keep_hyphens: bool, keep_hashtags: bool
    ) -> None:
        self._rules = rules
        self._is_english = language == "en"
        self._whole_word = _WHOLE_WORD
        if language == ANY_LANGUAGE:
            patterns = *_WHOLE_WORDS, *WHOLE_WORDS_OF_ANY_LANGUAGE
            self._whole_word = regex.compile("|".join(patterns), regex.V1)
        self._keep_hyphens = keep_hyphens
        self._keep_hashtags = keep_hashtags
        self._special_cases = rules.special_cases

    def split(self, text: str) -> tuple[str, ...]:
        """The words of a text. Every character but whitespace is in exactly one."""
        return tuple(chain.from_iterable(map(self.__getitem__, text.split())))

    def __missing__(self, run: str) -> tuple[str, ...]:
        words = (run,) if self._is_plain(run) else self._split_off_marks(run)
        if not words:
            words = tuple([run[start:end] for start, end in pairwise((0, *self._word_ends(run)))])
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        if len(run) <= _MAX_PIECE:
            self[run] = words
        return words

    def _split_off_marks(self, run: str) -> tuple[str, ...]:
        """Most other runs are a plain word between marks, and need no rules. Empty for the rest."""
        found = _BETWEEN_MARKS.fullmatch(run)
        if not found or not self._is_plain(word := found["word"]):
            return ()
        if run in self._special_cases or word + found["mark"] in self._special_cases:
            return ()
        if found["mark"] == "." and (word[-1].isupper() or is_abbreviation(word)):
            return ()
        return tuple(filter(None, found.groups()))

    def _word_ends(self, run: str) -> Sequence[int]:
        """Where each word ends, in a run of text that holds no whitespace."""
        is_one_piece = run in self._special_cases or _HOLDS_NO_WHOLE_WORD.fullmatch(run)
        if is_one_piece and (self._whole_word is _WHOLE_WORD or run.isalnum()):
            return self._piece_ends(run)
        decoded, places = _decode_references(run)
        ends: list[int] = []
        start = 0
        for whole in self._whole_word.finditer(decoded):
            if whole.start() > start:
                ends += (start + end for end in self._piece_ends(decoded[start : whole.start()]))
            ends.append(start := whole.end())
        if start < len(decoded):
            ends += (start + end for end in self._piece_ends(decoded[start:]))
        return ends if decoded is run else [places[end] for end in ends]

    def _is_plain(self, piece: str) -> bool:
        """English rules split letters alone, or a number, only in their special cases."""
        if not (piece.isascii() and self._is_english) or piece in self._special_cases:
            return False
        return piece.isalpha() or piece.isdigit() or bool(_NUMBER.fullmatch(piece))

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
            cuts.update(accumulate(map(len, self._rules.split(piece[start:end])), initial=start))
        if self._is_english:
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
