"""spaCy's token patterns, run by spaCy's own matcher over spaCy's own tokens."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.rules.rule_files import Rule
from astral_allennlp.tagging.rules.timed_regex import TimedRegex
from astral_allennlp.text.document import Span

_SURROGATE = re.compile("[\ud800-\udfff]")


class TokenPatterns:
    def __init__(self, language: str) -> None:
        import spacy
        from spacy.matcher import Matcher

        self._nlp = spacy.blank(language)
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
