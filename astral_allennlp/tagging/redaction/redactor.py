"""Decides which characters to hide, and rebuilds the record without them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.tagging.assembly import assemble, character_entities
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.redaction.mentions import Mentions
from astral_allennlp.tagging.redaction.placeholders import Placeholders
from astral_allennlp.tagging.results import Entity, TaggedText
from astral_allennlp.text.document import Document, Sentence, Span

#: Unless a threshold is set, a word is hidden if it has this probability of being in a name.
DEFAULT_THRESHOLD = 0.02
#: A word must score this much for its other mentions in the record to be sought and hidden too.
_MIN_SCORE_TO_SEEK = 0.2
#: These fields are dropped: they repeat the text word by word, where no search finds a full name.
_WORD_BY_WORD = ("sentences", "tokens", "words")


class Redactor:
    def __init__(self, labels: tuple[str, ...], options: TaggingOptions) -> None:
        self._labels = labels
        self._numbered = options.number_people
        self._thresholds = {each: options.threshold_for(each, DEFAULT_THRESHOLD) for each in labels}

    def __call__(
        self,
        document: Document,
        entities: Sequence[Entity],
        probabilities: Sequence[Mapping[str, float]],
    ) -> TaggedText:
        """`entities` may overlap. `probabilities` has each word's probability of each type."""
        text = document.text
        found = [
            Span(e.start, e.end, e.label, e.score) for e in entities if e.label in self._labels
        ]
        likely = list(self._likely_words(document, probabilities))
        probable = (span for span in likely if (span.score or 0) >= _MIN_SCORE_TO_SEEK)
        sure = [*found, *_merge([*found, *probable], text, whole=found)]
        mentions = Mentions((text[span.start : span.end], span.label) for span in sure)
        hidden = _merge([*found, *likely, *mentions.find(text)], text, whole=found)
        placeholders = Placeholders(
            ((text[s.start : s.end], s.label) for s in hidden), self._numbered
        )

        def redact_field(value: str) -> str:
            if value == text:
                return new_text
            return _replace(value, _merge(mentions.find(value), value), placeholders)[0]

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

    def _likely_words(
        self, document: Document, probabilities: Sequence[Mapping[str, float]]
    ) -> Iterator[Span]:
        """The words whose chance of being in a name meets the threshold, tagged as one or not."""
        for (start, end), word in zip(document.offsets, probabilities, strict=True):
            wanted = {label: p for label, p in word.items() if label in self._thresholds}
            wanted.pop(OUTSIDE, None)
            if wanted and any(map(str.isalnum, document.text[start:end])):
                label, total = max(wanted, key=wanted.__getitem__), min(sum(wanted.values()), 1.0)
                if total >= self._thresholds[label]:
                    yield Span(start, end, label, total)


def _merge(spans: Iterable[Span], text: str, whole: Iterable[Span] = ()) -> list[Span]:
    """Joins spans that overlap, and neighbours of one type. Each group takes its longest's type.

    Two neighbours stay apart where one of the `whole` names ends and another begins.
    """
    whole = list(whole)
    starts, ends = {span.start for span in whole}, {span.end for span in whole}
    groups: list[list[Span]] = []
    end = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        is_neighbour = (
            groups
            and span.label == groups[-1][0].label
            and text[end : span.start] in ("", " ", "-")
            and not (end in ends and span.start in starts)
        )
        if groups and (span.start < end or is_neighbour):
            groups[-1].append(span)
        else:
            groups.append([span])
        end = max(end, span.end)
    return [
        replace(
            max(group, key=lambda span: span.end - span.start),
            start=group[0].start,
            end=max(span.end for span in group),
        )
        for group in groups
    ]


def _replace(
    text: str, spans: Sequence[Span], placeholders: Placeholders
) -> tuple[str, list[Span]]:
    """The new text, and where the placeholders are in it."""
    parts, moved, position, shift = [], [], 0, 0
    for span in spans:
        placeholder = placeholders(text[span.start : span.end], span.label)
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
