"""Chooses which words to hide, from the model's probability that each is in a name."""

from collections.abc import Iterator, Mapping, Sequence

from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.results import Entity
from astral_allennlp.tagging.rules.personal.common_words import COMMON_WORDS
from astral_allennlp.text.document import Document, Span

#: Unless a threshold is set, a word is hidden if it has this probability of being in a name.
DEFAULT_THRESHOLD = 0.05
#: The same for a word in lower case. Few of those are names, so most doubts of them are idle.
LOWER_CASE_THRESHOLD = 0.3
#: Nationalities, products, weekdays and years seldom tell who is meant.
WEAK_TYPES = frozenset({"MISC", "DATE"})
WEAK_THRESHOLD = 0.9

#: These have a capital and stand just before a name, so a model may take them for a part of it.
_OPENERS = {
    *("Hi", "Hello", "Hey", "Dear", "Thanks", "Regards", "Cheers", "Please"),
    *("Ask", "Tell", "Call", "Email", "Contact", "Forward", "Send", "Meet", "Cc"),
}
#: These say what kind of number follows, and look like the initials of a firm.
_FIELD_NAMES = {"IBAN", "BIC", "SSN", "MRN", "PIN", "CVV", "DOB", "ID", "IP", "URL", "ZIP", "VIN"}
_NEVER_NAMES = COMMON_WORDS | _OPENERS | _FIELD_NAMES | {"nt", "n't", "n’t", "'s", "’s"}


class Doubts:
    def __init__(self, labels: Sequence[str], options: TaggingOptions) -> None:
        def thresholds(default: float) -> dict[str, float]:
            return {
                label: options.threshold_for(
                    label, WEAK_THRESHOLD if label in WEAK_TYPES else default
                )
                for label in labels
            }

        self._thresholds = thresholds(DEFAULT_THRESHOLD)
        self._lower_case_thresholds = thresholds(LOWER_CASE_THRESHOLD)
        self._lowest = min([*self._thresholds.values(), *self._lower_case_thresholds.values()])

    def choose(
        self,
        document: Document,
        entities: Sequence[Entity],
        probabilities: Sequence[Mapping[str, float]],
    ) -> tuple[list[Span], list[Span]]:
        """The `entities` that hold a likely word, and all the likely words, tagged or not."""
        words, offsets = document.words, document.offsets
        likely = {
            position: Span(*offsets[position], label, probability)
            for position, label, probability in self._likely_words(words, probabilities)
        }
        names = []
        for entity in entities:
            positions = range(entity.token_start, entity.token_end)
            if entity.label in self._thresholds and any(each in likely for each in positions):
                # A word such as `of` is hidden inside a name, but not at its edge.
                inner = [each for each in positions if words[each] not in _NEVER_NAMES]
                start, end = offsets[inner[0]][0], offsets[inner[-1]][1]
                names.append(Span(start, end, entity.label, entity.score))
        return names, list(likely.values())

    def _likely_words(
        self, words: Sequence[str], probabilities: Sequence[Mapping[str, float]]
    ) -> Iterator[tuple[int, str, float]]:
        for position, (word, of_type) in enumerate(zip(words, probabilities, strict=True)):
            if 1 - of_type.get(OUTSIDE, 0.0) < self._lowest / 2 or word in _NEVER_NAMES:
                continue
            thresholds = self._lower_case_thresholds if word.islower() else self._thresholds
            wanted = {label: p for label, p in of_type.items() if label in thresholds}
            if not wanted or not any(map(str.isalnum, word)):
                continue
            # A word may be as likely a person as a place, so the types' shares add up.
            shares = (
                p / thresholds[label] if thresholds[label] else 1 for label, p in wanted.items()
            )
            if sum(shares) >= 1:
                yield position, max(wanted, key=wanted.__getitem__), min(sum(wanted.values()), 1.0)
