"""Runs rules over a text, and settles who wins where a rule and the model overlap."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from astral_allennlp.files import AnyPath
from astral_allennlp.messages import log
from astral_allennlp.tagging.assembly import character_entities, without_overlaps
from astral_allennlp.tagging.results import Entity
from astral_allennlp.tagging.rules.rule_files import Rule, read_rules
from astral_allennlp.tagging.rules.timed_regex import TimedRegex
from astral_allennlp.tagging.rules.token_patterns import TokenPatterns
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.phrases import PhraseMatcher, in_any_case

#: spaCy finds two tokens in `10mg`, where a phrase has one word.
_SPLIT_BY_SPACY = re.compile(r"\d|n['’]t")


class Rules:
    def __init__(self, files: Iterable[AnyPath], language: str) -> None:
        self.labels: set[str] = set()
        self._language = language
        self._phrases: PhraseMatcher[str] = PhraseMatcher()
        self._phrases_in_any_case: PhraseMatcher[str] = PhraseMatcher(in_any_case)
        self._regexes: list[tuple[TimedRegex, str]] = []
        self._token_patterns: TokenPatterns | None = None
        overruled = [rule for file in files for rule in read_rules(file) if not self._add(rule)]
        if overruled:
            log.warning(
                f"{overruled[0].place}: an earlier rule gives this phrase another type, and wins. "
                f"Such rules: {len(overruled):,}."
            )

    def find(self, document: Document) -> list[Entity]:
        """Every match, overlapping or not: of phrases, then regexes, then token patterns."""
        text = document.text
        found = [*self._phrases.find(text), *self._phrases_in_any_case.find(text)]
        found += [(*span, label) for regex, label in self._regexes for span in regex.find(text)]
        spans = [Span(start, end, label, score=1.0) for start, end, label in found]
        if self._token_patterns:
            spans += self._token_patterns.find(text)
        return character_entities(document, spans) if spans else []

    @staticmethod
    def settle(
        matches: Sequence[Entity], from_model: list[Entity], nested: bool = False
    ) -> list[Entity]:
        """Resolves overlaps: the longer entity wins, and between equal extents, a rule's match.

        With a `nested` model, a rule's match and one of its entities may lie inside each other.
        """
        if not matches:
            return from_model
        if nested:
            matches = Rules.settle(matches, [])
            ruled = {(entity.start, entity.end) for entity in matches}
            kept = (entity for entity in from_model if (entity.start, entity.end) not in ruled)
            return sorted([*matches, *kept], key=lambda entity: (entity.start, -entity.end))
        return without_overlaps([*matches, *from_model], lambda e: Span(e.start, e.end, e.label))

    def _add(self, rule: Rule) -> bool:
        """Returns False if an earlier rule has the same phrase, with another type."""
        self.labels.add(rule.label)
        if isinstance(rule.pattern, str) and rule.is_regex:
            self._regexes.append((TimedRegex(rule.pattern, rule.place), rule.label))
        elif isinstance(rule.pattern, str):
            return self._phrases.add(rule.pattern, rule.label) == rule.label
        # Word lists often come as token patterns, each of which spaCy would try on every word.
        elif phrase := _plain_words(rule.pattern, "ORTH", "TEXT"):
            return self._phrases.add(phrase, rule.label) == rule.label
        elif phrase := _plain_words(rule.pattern, "LOWER"):
            return self._phrases_in_any_case.add(phrase, rule.label) == rule.label
        else:
            self._token_patterns = self._token_patterns or TokenPatterns(self._language)
            self._token_patterns.add(rule)
        return True


def _plain_words(tokens: Sequence[Any], *attributes: str) -> str:
    """The phrase that a token pattern spells, if each token has just one of these attributes."""
    words = []
    for token in tokens:
        if not isinstance(token, dict) or len(token) != 1:
            return ""
        ((attribute, word),) = token.items()
        if attribute.upper() not in attributes or not isinstance(word, str):
            return ""
        if _SPLIT_BY_SPACY.search(word):
            return ""
        words.append(word)
    return " ".join(words).strip()
