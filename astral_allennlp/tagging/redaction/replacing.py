"""Puts placeholders into a text, and finds its words again."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.text.escapes import as_read


def replaced(
    text: str, spans: Sequence[Span], placeholders: Callable[[str, str], str]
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


def redacted_words(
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
