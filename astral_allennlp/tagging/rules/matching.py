"""Runs rules over a text, and settles who wins where a rule and the model overlap."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import regex

from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.files import AnyPath
from astral_allennlp.messages import log
from astral_allennlp.tagging.assembly import character_entities, without_overlaps
from astral_allennlp.tagging.results import Entity
from astral_allennlp.tagging.rules.personal.finder import find_personal, personal_labels
from astral_allennlp.tagging.rules.rule_files import Rule, read_rules
from astral_allennlp.tagging.rules.rule_sources import BUNDLED, RuleSource
from astral_allennlp.tagging.rules.timed_regex import TimedRegex
from astral_allennlp.tagging.rules.token_lists import TokenLists, spelt_words
from astral_allennlp.tagging.rules.token_patterns import TokenPatterns
from astral_allennlp.text.affixes import AffixRules
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.escapes import unescape
from astral_allennlp.text.phrases import PhraseMatcher, in_any_case
from astral_allennlp.text.tokeniser import Tokeniser
from astral_allennlp.text.words import UNSPACED

_UNSPACED = regex.compile(f"[{UNSPACED}]")


class Rules:
    def __init__(
        self, sources: Iterable[AnyPath | RuleSource], tokeniser: Tokeniser, person: str = "PER"
    ) -> None:
        """`sources` are values of `--rules`. Token patterns use the `tokeniser`'s language.

        `person` is the model's type for people, which the bundled rules then give them too.
        """
        #: The types that the rules find. `O` is not one.
        self.labels: set[str] = set()
        self._tokeniser = tokeniser
        self._phrases: dict[bool, PhraseMatcher[str]] = {
            False: PhraseMatcher(),
            True: PhraseMatcher(in_any_case),
        }
        self._regexes: list[tuple[TimedRegex, str]] = []
        self._token_lists: TokenLists | None = None
        self._token_patterns: TokenPatterns | None = None
        #: For each bundled type that is in use, the type under which it is reported.
        self._personal_labels: dict[str, str] = {}
        overruled = []
        for source in map(RuleSource.parse, sources):
            if source.is_bundled:
                for label in BUNDLED[source.name] or personal_labels():
                    self._personal_labels[label] = person if label == "PER" else label
            else:
                rules = read_rules(source)
                overruled += [each for each in rules if not self._add(each, source.ignores_case)]
        self._has_own_rules = bool(self.labels)
        self.labels = {*self.labels, *self._personal_labels.values()} - {OUTSIDE}
        if overruled:
            log.warning(
                f"{overruled[0].place}: an earlier rule gives this phrase another type, and wins. "
                f"Such rules: {len(overruled):,}."
            )

    def find(self, text: str) -> list[Span]:
        """Every match, overlapping or not: of phrases, regexes, token patterns and bundled sets."""
        spans = self._find_own(text) if self._has_own_rules else []
        if self._has_own_rules and (plain := unescape(text)):
            spans = [
                *dict.fromkeys([*spans, *map(plain.original_span, self._find_own(plain.text))])
            ]
        for span in find_personal(text) if self._personal_labels else ():
            if label := self._personal_labels.get(span.label):
                spans.append(replace(span, label=label))
        return spans

    def apply(
        self,
        document: Document,
        from_model: Sequence[Entity],
        wanted: Collection[str],
        nested: bool = False,
    ) -> list[Entity]:
        """The entities of the `wanted` types, from the model and the rules together.

        Of two that overlap, the longer wins, and between equal extents, a rule's match. With a
        `nested` model, a rule's match and one of its entities may lie inside each other.
        """
        from_model = [entity for entity in from_model if entity.label in wanted]
        if not (spans := self.find(document.text)):
            return from_model
        spared = [span for span in spans if span.label == OUTSIDE]
        matches = character_entities(document, (span for span in spans if span.label in wanted))
        matches = _longest(_not_overruled(matches, spared))
        # A match that is not to be reported still corrects the model.
        unwanted = [span for span in spans if span.label not in wanted]
        from_model = _not_overruled(from_model, unwanted)
        if not nested:
            return _longest([*matches, *from_model])
        ruled = {(entity.start, entity.end) for entity in matches}
        kept = (entity for entity in from_model if (entity.start, entity.end) not in ruled)
        return sorted([*matches, *kept], key=lambda entity: (entity.start, -entity.end))

    def _find_own(self, text: str) -> list[Span]:
        found = [match for phrases in self._phrases.values() for match in phrases.find(text)]
        found += [(*span, label) for each, label in self._regexes for span in each.find(text)]
        spans = [Span(start, end, label, score=1.0) for start, end, label in found]
        for matcher in self._token_lists, self._token_patterns:
            spans += matcher.find(text) if matcher else ()
        return spans

    def _add(self, rule: Rule, ignores_case: bool) -> bool:
        """Returns False if an earlier rule has the same phrase, with another type."""
        self.labels.add(rule.label)
        if isinstance(rule.pattern, str) and rule.is_regex:
            self._regexes.append((TimedRegex(rule.pattern, rule.place, ignores_case), rule.label))
        elif isinstance(rule.pattern, str):
            return self._phrases[ignores_case].add(rule.pattern, rule.label) == rule.label
        elif words := spelt_words(rule.pattern, "ORTH", "TEXT"):
            return self._add_words(words, rule.label, ignores_case) == rule.label
        elif words := spelt_words(rule.pattern, "LOWER"):
            return self._add_words(words, rule.label, ignores_case=True) == rule.label
        else:
            self._token_patterns = self._token_patterns or TokenPatterns(self._tokeniser.language)
            self._token_patterns.add(rule)
        return True

    def _add_words(self, words: Sequence[str], label: str, ignores_case: bool) -> str:
        if _UNSPACED.search(phrase := " ".join(words)):  # only a dictionary finds such tokens
            return self._phrases[ignores_case].add(phrase, label)
        if not self._token_lists:
            affixes = self._tokeniser.affixes or AffixRules.of_language(self._tokeniser.language)
            self._token_lists = TokenLists(affixes)
        return self._token_lists.add(words, label, ignores_case)


def _longest(entities: Sequence[Entity]) -> list[Entity]:
    return without_overlaps(entities, lambda each: Span(each.start, each.end, each.label))


def _not_overruled(entities: Sequence[Entity], matches: Iterable[Span]) -> list[Entity]:
    """Drops each entity that overlaps one of the `matches` and is no longer than it."""
    lengths: dict[int, int] = {}
    for match in sorted(matches, key=lambda span: span.end - span.start):
        lengths |= dict.fromkeys(range(match.start, match.end), match.end - match.start)
    # A match that is no shorter than an entity, and overlaps it, covers an end of it.
    return [
        each
        for each in entities
        if max(lengths.get(each.start, 0), lengths.get(each.end - 1, 0)) < each.end - each.start
    ]
