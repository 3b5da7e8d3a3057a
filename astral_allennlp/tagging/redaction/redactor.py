"""Decides which characters to hide, and rebuilds the record without them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.tagging.assembly import assemble, character_entities
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.redaction.doubts import WEAK_TYPES, Doubts
from astral_allennlp.tagging.redaction.house_numbers import with_house_numbers
from astral_allennlp.tagging.redaction.mentions import Mentions
from astral_allennlp.tagging.redaction.placeholders import Placeholders
from astral_allennlp.tagging.redaction.spans import merge
from astral_allennlp.tagging.results import Entity, TaggedText
from astral_allennlp.tagging.rules.matching import Rules
from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.text.escapes import as_read

#: A word must score this much for its other mentions in the record to be sought and hidden too.
_MIN_SCORE_TO_SEEK = 0.2
#: These fields are dropped: they repeat the text word by word, where no search finds a full name.
_WORD_BY_WORD = ("sentences", "tokens", "words")


class Redactor:
    def __init__(self, labels: tuple[str, ...], rules: Rules, options: TaggingOptions) -> None:
        """It hides the types in `labels`."""
        self._labels = labels
        self._rules = rules
        self._doubts = Doubts(labels, options)
        self._numbered = options.number_people

    def __call__(
        self,
        document: Document,
        entities: Sequence[Entity],
        probabilities: Sequence[Mapping[str, float]],
    ) -> TaggedText:
        """`entities` are the model's. `probabilities` has each word's probability of each type."""
        text = document.text
        matches = self._matches(text)
        names, likely = self._doubts.choose(document, entities, probabilities)
        mentions = Mentions(_names_to_seek(text, matches, names, likely))
        streets = with_house_numbers(text, names) if "ADDRESS" in self._labels else ()
        hidden = merge(text, matches, names, [*likely, *streets, *mentions.find(text)])
        placeholders = Placeholders(_named(text, hidden), self._numbered)

        def redact_field(value: str) -> str:
            return new_text if value == text else self.redact_string(value, mentions, placeholders)

        new_text, new_spans = _replace(text, hidden, placeholders)
        fields = {
            key: _map_strings(redact_field, value)
            for key, value in document.fields.items()
            if not (key in _WORD_BY_WORD and isinstance(value, list))
        }
        redacted = Document(
            new_text,
            (_redacted_words(document, hidden, new_text, new_spans),),
            fields,
        )
        return assemble(redacted, character_entities(redacted, new_spans), self._labels)

    def redact_string(self, text: str, mentions: Mentions, placeholders: Placeholders) -> str:
        """Hides the rules' matches and the `mentions` of known names. The model is not asked."""
        hidden = merge(text, self._matches(text), (), mentions.find(text))
        return _replace(text, hidden, placeholders)[0]

    def _matches(self, text: str) -> list[Span]:
        return [span for span in self._rules.find(text) if span.label in (OUTSIDE, *self._labels)]


def _names_to_seek(
    text: str, matches: Sequence[Span], names: Sequence[Span], likely: Sequence[Span]
) -> Iterator[tuple[str, str]]:
    """Each name as it was found, and with the probable words around it."""
    spared = [span for span in matches if span.label == OUTSIDE]
    # A doubtful word in lower case is most often an ordinary one, and may be all over the text.
    probable = (
        span
        for span in likely
        if (span.score or 0) >= _MIN_SCORE_TO_SEEK and not text[span.start : span.end].islower()
    )
    found = [*merge(text, spared, names), *merge(text, matches, names, probable)]
    return _named(text, (span for span in found if span.label not in WEAK_TYPES))


def _named(text: str, spans: Iterable[Span]) -> Iterator[tuple[str, str]]:
    return ((as_read(text[span.start : span.end]), span.label) for span in spans)


def _replace(
    text: str, spans: Sequence[Span], placeholders: Placeholders
) -> tuple[str, list[Span]]:
    """The new text, and where the placeholders are in it."""
    parts, moved, position, shift = [], [], 0, 0
    for span in spans:
        placeholder = placeholders(as_read(text[span.start : span.end]), span.label)
        parts += [text[position : span.start], placeholder]
        start = span.start + shift
        moved.append(replace(span, start=start, end=start + len(placeholder)))
        position, shift = span.end, moved[-1].end - span.end
    return "".join([*parts, text[position:]]), moved


def _redacted_words(
    document: Document, hidden: Sequence[Span], new_text: str, new_spans: Sequence[Span]
) -> Sentence:
    """Each placeholder is one word. What is left of a word that it cuts, as `-led`, is another."""
    offsets = [(span.start, span.end) for span in new_spans]
    passed, shift = 0, 0
    for start, end in document.offsets:
        while passed < len(hidden) and hidden[passed].start < end:
            span = hidden[passed]
            if start < span.start:
                offsets.append((start + shift, span.start + shift))
            start = max(start, span.end)
            if span.end > end:  # it goes on into the next word
                break
            passed, shift = passed + 1, new_spans[passed].end - span.end
        if start < end:
            offsets.append((start + shift, end + shift))
    offsets.sort()
    return Sentence(tuple(new_text[start:end] for start, end in offsets), offsets=tuple(offsets))


def _map_strings(change: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, bytes):
        return change(value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if isinstance(value, Mapping):
        changed: dict[Any, Any] = {}
        for number, (key, each) in enumerate(value.items(), 1):
            name = _map_strings(change, key)
            # Two keys may become one placeholder, and neither value is to be lost.
            changed[f"{name} {number}" if name in changed else name] = _map_strings(change, each)
        return changed
    # A cell of a DataFrame holds a list as a NumPy array.
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return [_map_strings(change, each) for each in value]
    return value
