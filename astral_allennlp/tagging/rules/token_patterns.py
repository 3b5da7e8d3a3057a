"""spaCy's token patterns, run by spaCy's own matcher over spaCy's own tokens."""

import re
import sys
from collections.abc import Iterator
from typing import Any, cast

from astral_allennlp.errors import AstralError, quote
from astral_allennlp.tagging.rules.rule_files import Rule
from astral_allennlp.tagging.rules.timed_regex import TimedRegex
from astral_allennlp.text.any_language import ANY_LANGUAGE
from astral_allennlp.text.document import Span

_SURROGATE = re.compile("[\ud800-\udfff]")
#: Only other components of a pipeline set these, and spaCy does not complain that they are missing.
_NEVER_SET = ("ENT_", "SENT_START", "IS_SENT_START")
_WORD_ATTRIBUTES = ("ORTH", "TEXT", "LOWER", "NORM")
#: The parts of a regex in which a space need not be matched.
_MAY_BE_NO_SPACE = re.compile(r"\\\\|\[(?:\\.|[^\]])*\]|(?:\\s|\\? )(?:[?*]|\{0)")
_SPACE_BESIDE_TEXT = re.compile(r"[^\s^](?: |\\s)|(?: |\\s)\+?[\w\\(]")


class TokenPatterns:
    def __init__(self, language: str) -> None:
        import spacy
        from spacy.matcher import Matcher

        self._nlp = spacy.blank("xx" if language == ANY_LANGUAGE else language)
        self._nlp.max_length = sys.maxsize  # its limit is for the memory of a parser
        self._matcher: Any = Matcher(self._nlp.vocab, validate=True)
        self._labels: dict[int, str] = {}

    def add(self, rule: Rule) -> None:
        key = self._nlp.vocab.strings.add(rule.place)
        known_predicates = len(self._matcher._extra_predicates)
        try:
            alone = type(self._matcher)(self._nlp.vocab, validate=True)
            alone.add(key, [rule.pattern])
            alone(self._nlp.make_doc("A test"))
        except (ValueError, TypeError, AttributeError, re.error) as error:
            raise AstralError(
                f"{rule.place}: spaCy cannot run this pattern. It may use a word's text and "
                f"shape, but not its lemma or part of speech. {' '.join(str(error).split())[:200]}"
            ) from error
        for token in cast(list[dict[str, Any]], rule.pattern):
            for attribute, value in token.items():
                if reason := _why_it_never_matches(attribute.upper(), value):
                    raise AstralError(f"{rule.place}: this pattern can never match: {reason}.")
        self._matcher.add(key, [rule.pattern], greedy="LONGEST")
        self._labels[key] = rule.label
        # spaCy runs a REGEX with no time limit, and offers no hook for one.
        for predicate in self._matcher._extra_predicates[known_predicates:]:
            if isinstance(predicate.value, re.Pattern):
                predicate.value = TimedRegex(predicate.value.pattern, rule.place)
            elif getattr(predicate, "regex", False):
                predicate.value = {TimedRegex(each.pattern, rule.place) for each in predicate.value}

    def find(self, text: str) -> Iterator[Span]:
        doc = self._nlp.make_doc(_SURROGATE.sub("\ufffd", text))
        for key, start, end in self._matcher(doc):
            if words := [word for word in doc[start:end] if not word.is_space]:
                yield Span(words[0].idx, words[-1].idx + len(words[-1]), self._labels[key], 1.0)


def _why_it_never_matches(attribute: str, value: Any) -> str | None:
    if attribute.startswith(_NEVER_SET):
        return f"rules see only the text, which has no {attribute}"
    if attribute not in _WORD_ATTRIBUTES:
        return None
    advice = "holds a space, and no token does. Write a token for each word"
    for pattern in _strings(value.get("REGEX")) if isinstance(value, dict) else ():
        if _SPACE_BESIDE_TEXT.search(_MAY_BE_NO_SPACE.sub("x", pattern)):
            return f"the regex {quote(pattern)} {advice}"
    for word in _strings(value):
        if len(word.split()) > 1:
            return f"{quote(word)} {advice}"
        if attribute == "LOWER" and word != word.lower():
            return f"LOWER is compared with {quote(word)}, which has a capital"
    return None


def _strings(value: Any) -> list[str]:
    """A value that is a string, or else those of `{"IN": [...]}`."""
    listed = value.get("IN", ()) if isinstance(value, dict) else [value]
    return [each for each in listed if isinstance(each, str)]
