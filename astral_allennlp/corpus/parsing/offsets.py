"""How a file counts the offsets of its spans. This is settled here for every format.

Each format names the convention of its own tool. A file is read by another one only if its spans
fit that better, and the choice is made once for the whole file.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, NamedTuple
from unicodedata import normalize

import regex

from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Span
from astral_allennlp.text.tokeniser import Offsets
from astral_allennlp.text.words import UNSPACED

_INSIDE_WORD = regex.compile(rf"(?V1)(?<=[\w--[{UNSPACED}]])[\w--[{UNSPACED}]]")
_WORD_OR_MARK = re.compile(r"\w+|\S")
# How far from its offsets a span's own text is looked for, in characters.
_MAX_DRIFT = 1000
# Names of more tokens than this are rare, and so are names of fewer characters.
_USUAL_MAX_TOKENS = 4
_ADVICE = "the `offsets` option (--offsets)"


@dataclass(frozen=True)
class AnnotatedText:
    """A text and its spans, whose offsets are still as the file counts them."""

    line: int
    text: str
    spans: Sequence[Span]
    #: What the file says that a span covers, where it says so.
    quotes: Mapping[Span, str] = field(default_factory=dict)
    #: Where the file's own tokens lie in the text, if it has any.
    tokens: Offsets | None = None
    #: What else its record held.
    fields: Mapping[str, Any] = field(default_factory=dict)
    #: Whether the words outside the spans are unknown, as opposed to outside any entity.
    partial: bool = False


@dataclass(frozen=True)
class Convention:
    name: str
    #: Completes the phrase "offsets that …".
    meaning: str
    #: "characters", "composed", "tokens", or the codec whose code units are counted.
    unit: str = "characters"
    crlf_as_one: bool = False
    #: What turns the file's start and end into Python's: from 0, with the end left out.
    shift: tuple[int, int] = (0, 0)

    def locate(self, annotated: AnnotatedText) -> list[Span | None]:
        """Each span in characters, or None if it is outside the text or cuts a character."""
        starts: Sequence[int | None]
        ends: Sequence[int | None]
        if not annotated.spans:
            return []
        if self.unit == "tokens":
            tokens = annotated.tokens or [run.span() for run in re.finditer(r"\S+", annotated.text)]
            starts, ends = [*(a for a, _ in tokens), None], [None, *(b for _, b in tokens)]
        else:
            starts = ends = self._positions(annotated.text)
        located: list[Span | None] = []
        for span in annotated.spans:
            first, last = span.start + self.shift[0], span.end + self.shift[1]
            is_inside = 0 <= first <= last - (self.unit == "tokens") and last < len(ends)
            start, end = (starts[first], ends[last]) if is_inside else (None, None)
            is_lost = start is None or end is None
            located.append(None if is_lost else Span(start or 0, end or 0, span.label, span.score))
        return located

    def count(self, text: str, spans: Sequence[Span]) -> list[Span]:
        """The inverse of `locate` for code units: spans of characters, as they are written."""
        before = list(accumulate(map(self._width, text), initial=0))
        return [replace(span, start=before[span.start], end=before[span.end]) for span in spans]

    def _positions(self, text: str) -> Sequence[int | None]:
        """For each offset, the character that starts there."""
        joins_crlf = self.crlf_as_one and "\r\n" in text
        if not joins_crlf and (self.unit == "characters" or text.isascii()):
            return range(len(text) + 1)
        positions: list[int | None] = []
        for position, character in enumerate(text):
            if not (joins_crlf and position and text.startswith("\r\n", position - 1)):
                positions += [position, None, None, None][: self._width(character)]
        return [*positions, len(text)]

    def _width(self, character: str) -> int:
        if self.unit == "composed":
            return 0 if "\u0300" <= character <= "\u036f" else 1
        if self.unit == "utf-8":
            return len(character.encode(errors="surrogatepass"))
        return 2 if self.unit == "utf-16" and character > "\uffff" else 1


CHARACTERS = Convention("characters", "count an emoji as one character")
UTF16 = Convention("utf-16", "count an emoji as two characters", "utf-16")
INCLUSIVE = Convention("inclusive", "end on the last character, not after it", shift=(0, 1))
TOKENS = Convention("tokens", "count tokens", "tokens")
TOKENS_INCLUSIVE = Convention("tokens-inclusive", "end on the last token", "tokens", shift=(0, 1))
#: Of two that fit a file equally well, the earlier is chosen.
CONVENTIONS = {
    convention.name: convention
    for convention in (
        CHARACTERS,
        UTF16,
        Convention("crlf", "count CRLF as one character", crlf_as_one=True),
        Convention("utf-16-crlf", "count an emoji as two and CRLF as one", "utf-16", True),
        Convention("composed", "count a letter and its accents as one character", "composed"),
        Convention("bytes", "count UTF-8 bytes", "utf-8"),
        INCLUSIVE,
        Convention("from-1", "count from 1", shift=(-1, -1)),
        Convention("from-1-inclusive", "count from 1 to the last character", shift=(-1, 0)),
        TOKENS,
        TOKENS_INCLUSIVE,
    )
}


def resolve(
    source: Source, texts: Sequence[AnnotatedText], usual: Convention, fixed: bool = False
) -> list[list[Span]]:
    """Each text's spans in characters.

    `usual` is the convention of the format's own tool. If that is `fixed`, no other is tried.
    """
    given = usual.name if fixed else source.options.offsets
    convention = CONVENTIONS[given] if given else _choose(source, texts, usual)
    return [list(_verified(source, annotated, convention)) for annotated in texts]


class _Reading(NamedTuple):
    """One span of the file, as one convention reads it."""

    annotated: AnnotatedText
    span: Span | None
    fits: bool

    def __str__(self) -> str:
        return quote(self.annotated.text[self.span.start : self.span.end]) if self.span else "?"


def _choose(source: Source, texts: Sequence[AnnotatedText], usual: Convention) -> Convention:
    counts_tokens = usual.unit == "tokens"
    as_usual = _read_by(usual, texts, counts_tokens)
    misfits = [reading for reading in as_usual if not reading.fits]
    chosen, readings, best_gain = usual, as_usual, 0
    for other in CONVENTIONS.values() if misfits else ():
        if counts_tokens and other.unit != "tokens":
            continue
        as_other = _read_by(other, texts, counts_tokens)
        changed = _differences(as_usual, as_other)
        before, after = sum(old.fits for old, _ in changed), sum(new.fits for _, new in changed)
        if counts_tokens or other.shift == usual.shift and other.unit != "tokens":
            # These differ only in a few spans, such as those that follow an emoji.
            is_better = 2 * after > len(changed)
        else:
            is_better = 2 * before < len(changed) and after >= 0.9 * len(changed)
        if is_better and after - before > best_gain:
            chosen, readings, best_gain = other, as_other, after - before

    if chosen is usual and not counts_tokens and 2 * len(misfits) > len(as_usual):
        _refuse_token_offsets(source, texts, misfits[0])
    for _, new in _differences(as_usual, readings):
        message = f"offsets that {chosen.meaning} were recognised"
        if chosen is CHARACTERS:
            source.note(message)
        else:
            source.warn(new.annotated.line, f"{message} and converted", str(new))
    if chosen in (CHARACTERS, UTF16):
        _warn_if_both_fit(source, texts, chosen, readings)
    return chosen


def _read_by(
    convention: Convention, texts: Sequence[AnnotatedText], counts_tokens: bool = False
) -> list[_Reading]:
    """A span fits if it covers what the file quotes, or else if it is whole words.

    Token offsets always give whole words, so that is evidence only where tokens are expected.
    """
    readings = []
    for annotated in texts:
        text = annotated.text
        for given, span in zip(annotated.spans, convention.locate(annotated), strict=True):
            if span is None:
                fits = False
            elif given in annotated.quotes:
                fits = _same_words(text[span.start : span.end], annotated.quotes[given])
            elif convention.unit == "tokens":
                fits = counts_tokens
            else:
                fits = _is_whole_words(text, span.start, span.end)
            readings.append(_Reading(annotated, span, fits))
    return readings


def _differences(
    first: Sequence[_Reading], second: Sequence[_Reading]
) -> list[tuple[_Reading, _Reading]]:
    return [(a, b) for a, b in zip(first, second, strict=True) if a.span != b.span]


def _is_whole_words(text: str, start: int, end: int) -> bool:
    # A space that was selected by accident at either edge does no harm.
    cuts = _INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, end)
    return not cuts and bool(text[start:end].strip())


def _same_words(covered: str, quoted: str) -> bool:
    """Tools rewrite the spaces, accents and letter case of the text that they quote."""
    plain = (normalize("NFC", each).replace("\\n", " ").casefold() for each in (covered, quoted))
    return covered == quoted or len({"".join(each.split()) for each in plain}) == 1


def _refuse_token_offsets(source: Source, texts: Sequence[AnnotatedText], misfit: _Reading) -> None:
    """Token offsets are not converted unasked: nothing shows whether their ends are inclusive."""
    spans = [(each.text, span) for each in texts for span in each.spans]
    widths = [span.end - span.start for _, span in spans]
    # Character spans that leave out a word's ending, as in Korean, still start where it does.
    starts_well = all(
        not _INSIDE_WORD.match(text, span.start) and not text[span.start].isspace()
        for text, span in spans
        if 0 <= span.start < len(text)
    )
    if starts_well and max(widths) > 1 or sum(widths) > _USUAL_MAX_TOKENS * len(widths):
        return
    names = [
        convention.name
        for convention in (TOKENS, TOKENS_INCLUSIVE)
        if all(reading.fits for reading in _read_by(convention, texts, counts_tokens=True))
    ]
    if names:
        advice = f"; say so with --offsets {' or --offsets '.join(names)}"
    elif all(span.end <= len(_WORD_OR_MARK.findall(text)) for text, span in spans):
        advice = (
            ", and punctuation among them; give each record its `tokens` and add --offsets tokens"
        )
    else:
        return
    raise source.error(
        misfit.annotated.line,
        f"most spans cut words, such as {misfit}, so their offsets seem to count tokens{advice}, "
        "or keep them as they are with --offsets characters",
    )


def _warn_if_both_fit(
    source: Source, texts: Sequence[AnnotatedText], chosen: Convention, readings: list[_Reading]
) -> None:
    other = UTF16 if chosen is CHARACTERS else CHARACTERS
    changed = _differences(readings, _read_by(other, texts))
    for ours, theirs in changed if all(theirs.fits for _, theirs in changed) else ():
        source.warn(
            ours.annotated.line,
            f"the offsets were taken to {chosen.meaning} ({chosen.name}), but {other.name} fits "
            f"too; choose with {_ADVICE}",
            f"{ours}, not {theirs}",
        )


def _verified(source: Source, annotated: AnnotatedText, convention: Convention) -> Iterator[Span]:
    """The spans in characters, each checked against the text that the file quotes for it."""
    text, line = annotated.text, annotated.line
    for given, span in zip(annotated.spans, convention.locate(annotated), strict=True):
        quoted = annotated.quotes.get(given)
        if span and (quoted is None or _same_words(text[span.start : span.end], quoted)):
            yield span
        elif quoted is None:
            raise source.error(
                line,
                f"the span {given.start}-{given.end} ({quote(given.label)}) does not lie in its "
                f"text of {len(text)} characters, with offsets read as {convention.name}",
            )
        elif (found := _find_nearest(text, quoted, (span or given).start)) is None:
            source.warn(line, "spans whose own text was not found were left out", quote(quoted))
            yield from [replace(span, label=UNKNOWN)] if span else []
        else:
            source.warn(line, "spans were moved to where their own text is", quote(quoted))
            yield replace(given, start=found[0], end=found[1])


def _find_nearest(text: str, quoted: str, position: int) -> tuple[int, int] | None:
    """Where `quoted` lies nearest to `position`, as whole words if it ever does."""
    places = []
    for spelling in dict.fromkeys([quoted, normalize("NFC", quoted), normalize("NFD", quoted)]):
        start, limit = max(position - _MAX_DRIFT, 0), max(position + _MAX_DRIFT + len(spelling), 0)
        while (start := text.find(spelling, start, limit)) >= 0:
            places.append((start, start + len(spelling)))
            start += len(spelling)
    whole = [place for place in places if _is_whole_words(text, *place)]
    return min(whole or places, key=lambda place: abs(place[0] - position), default=None)
