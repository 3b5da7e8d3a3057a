"""Applies spaCy's tokeniser rules for a language, which are data, without running spaCy.

Importing spaCy takes longer than loading a distilled model does, and imports torch if that is
installed. So such a model's archive carries the rules, and they are applied here, in the order that
spaCy documents under "How spaCy's tokenizer works". The tests hold the two to the same words.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate, combinations

from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.text.any_language import ANY_LANGUAGE
from astral_allennlp.text.spacy_import import import_spacy

_VERSION = 1
# spaCy has no tokeniser for these, or one that needs a dictionary or another library.
_WITHOUT_RULES = {ANY_LANGUAGE, "zh", "ja", "th", "ko", "vi"}
_MATCHES_NOTHING = "(?!)"


@dataclass(frozen=True, eq=False)
class AffixRules:
    """Splits a piece of text that holds no whitespace. All but `special_cases` are regexes.

    >>> AffixRules.of_language("en").split("(don't)")
    ['(', 'do', "n't", ')']
    """

    #: The pieces that the language lists one by one, such as `cannot` and `:-)`, and their words.
    special_cases: Mapping[str, Sequence[str]]
    prefix: str
    suffix: str
    infix: str
    #: Matches what is one word, even if it begins with a prefix or ends in a suffix.
    whole_word: str
    #: Matches what is one word, even if it holds an infix.
    link: str

    @staticmethod
    @cache
    def of_language(language: str) -> "AffixRules":
        """The rules of the installed spaCy."""
        spacy = import_spacy()
        try:
            rules = spacy.blank("xx" if language in _WITHOUT_RULES else language).tokenizer
        except ImportError as error:
            raise AstralError(
                f"spaCy has no tokeniser for the language {language!r}; "
                f"give a code such as en, es or de, or {ANY_LANGUAGE}"
            ) from error
        special_cases = {
            piece: [word.get(spacy.attrs.ORTH) or word["ORTH"] for word in words]
            for piece, words in rules.rules.items()
        }
        searches = rules.prefix_search, rules.suffix_search, rules.infix_finditer
        patterns = (
            search.__self__.pattern if search else _MATCHES_NOTHING
            for search in (*searches, rules.token_match, rules.url_match)
        )
        return AffixRules(special_cases, *patterns)

    def to_json(self) -> str:
        return json.dumps({"version": _VERSION, **asdict(self)})

    @staticmethod
    @lru_cache(maxsize=8)  # so that models with the same rules share one `WordSplitter`
    def from_json(stored: str | bytes) -> "AffixRules":
        """Raises a ValueError, KeyError or TypeError if the rules are damaged."""
        fields = {**json.loads(stored)}
        check_version("The tokeniser's rules", fields.pop("version"), _VERSION)
        rules = AffixRules(**fields)
        if any(piece != "".join(words) for piece, words in {**rules.special_cases}.items()):
            raise ValueError("the words of a special case do not spell it")
        return rules

    def split(self, piece: str) -> list[str]:
        words = self._split(piece, self.special_cases)
        return self._rejoin_special_cases(words) if len(words) > 1 else words

    def _split(self, piece: str, special_cases: Mapping[str, Sequence[str]]) -> list[str]:
        """Strips a prefix and a suffix at a time, then splits what is left at its infixes."""
        regexes = self._regexes
        before: list[str] = []
        after: list[str] = []
        while piece and piece not in special_cases and not regexes.whole_word.match(piece):
            prefix = _found(regexes.prefix, piece)
            suffix = _found(regexes.suffix, piece[len(prefix) :])
            # Stripping both could cut into a special case that stripping one lays bare.
            if prefix and piece[len(prefix) :] in special_cases:
                suffix = ""
            elif suffix and piece[: -len(suffix)] in special_cases:
                prefix = ""
            if not prefix and not suffix:
                break
            before.append(prefix)
            after.append(suffix)
            piece = piece[len(prefix) : len(piece) - len(suffix)]
        middle = special_cases.get(piece) or self._split_at_infixes(piece)
        return list(filter(None, [*before, *middle, *reversed(after)]))

    def _split_at_infixes(self, piece: str) -> Iterator[str]:
        regexes, start = self._regexes, 0
        infixes = [infix for infix in regexes.infix.finditer(piece) if infix.start() > 0]
        if infixes and not (regexes.whole_word.match(piece) or regexes.link.match(piece)):
            for infix in infixes:
                yield from (piece[start : infix.start()], infix[0])
                start = infix.end()
        yield piece[start:]

    def _rejoin_special_cases(self, words: list[str]) -> list[str]:
        """Restores each special case that was cut up with its neighbours, as in `Nice:-)x`."""
        piece, edges = "".join(words), list(accumulate(map(len, words), initial=0))
        found = [
            (first, last, case)
            for first, last in combinations(range(len(edges)), 2)
            if (case := piece[edges[first] : edges[last]]) in self.special_cases
            and self._regexes.find_an_affix(case)
            and words[first:last] == self._split(case, {})
        ]
        # The longest wins, and then the earliest.
        replacements, taken = [], set[int]()
        for first, last, case in sorted(found, key=lambda each: each[0] - each[1]):
            if taken.isdisjoint((first, last - 1)):
                replacements.append((first, last, case))
            taken.update(range(first, last))
        for first, last, case in sorted(replacements, reverse=True):
            words[first:last] = self.special_cases[case]
        return words

    @cached_property
    def _regexes(self) -> "_Regexes":
        """They take a tenth of a second to compile, and plain words need none of them."""
        try:
            patterns = self.prefix, self.suffix, self.infix, self.whole_word, self.link
            return _Regexes(*map(re.compile, patterns))
        except (re.error, TypeError) as error:
            raise AstralError(f"the model's tokeniser rules are damaged: {error}") from error


@dataclass(frozen=True)
class _Regexes:
    prefix: re.Pattern[str]
    suffix: re.Pattern[str]
    infix: re.Pattern[str]
    whole_word: re.Pattern[str]
    link: re.Pattern[str]

    def find_an_affix(self, piece: str) -> bool:
        return any(affix.search(piece) for affix in (self.prefix, self.suffix, self.infix))


def _found(affix: re.Pattern[str], piece: str) -> str:
    match = affix.search(piece)
    return match[0] if match else ""
