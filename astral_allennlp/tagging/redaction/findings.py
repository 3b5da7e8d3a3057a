"""What the model and the rules find in one text, or in one key or value of a record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from more_itertools import first_true

from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.redaction import pieces
from astral_allennlp.tagging.redaction.doubts import LOWER_CASE_THRESHOLD, WEAK_TYPES, Doubts
from astral_allennlp.tagging.redaction.fields import Piece
from astral_allennlp.tagging.redaction.house_numbers import with_house_numbers
from astral_allennlp.tagging.redaction.mentions import Mentions, is_person, name_parts
from astral_allennlp.tagging.redaction.spans import merge
from astral_allennlp.tagging.results import Entity
from astral_allennlp.tagging.rules.matching import Rules
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.escapes import as_read

#: A word must score this much for its other mentions in the record to be sought and hidden too.
_MIN_SCORE_TO_SEEK = 0.2
#: Most keys say what a value is, and a program that reads the output needs them.
_MIN_SCORE_IN_KEY = 0.8


@dataclass(frozen=True)
class ModelReading:
    """What the model made of a text."""

    document: Document
    entities: Sequence[Entity]
    #: Each word's probability of each type.
    probabilities: Sequence[Mapping[str, float]]


@dataclass(frozen=True)
class Findings:
    text: str
    #: Of the rules. One whose label is `O` spares its characters.
    matches: Sequence[Span] = ()
    #: The model's entities.
    names: Sequence[Span] = ()
    #: The words that may be in a name, tagged or not.
    likely: Sequence[Span] = ()
    streets: Sequence[Span] = ()

    def to_seek(self) -> Iterator[tuple[str, str]]:
        """Each name and its type, as it was found and with the probable words around it."""
        text, spared = self.text, [span for span in self.matches if span.label == OUTSIDE]
        # A doubtful word in lower case is most often an ordinary one, and may be all over the text.
        probable = (
            span
            for span in self.likely
            if (span.score or 0) >= _MIN_SCORE_TO_SEEK and not text[span.start : span.end].islower()
        )
        found = [*merge(text, spared, self.names), *merge(text, self.matches, self.names, probable)]
        return self.named(span for span in found if span.label not in WEAK_TYPES)

    def to_hide(self, mentions: Mentions | None) -> list[Span]:
        others = [*self.likely, *self.streets, *(mentions.find(self.text) if mentions else ())]
        return merge(self.text, self.matches, self.names, others)

    def named(self, spans: Iterable[Span]) -> Iterator[tuple[str, str]]:
        return ((as_read(self.text[span.start : span.end]), span.label) for span in spans)


class Finder:
    def __init__(self, labels: tuple[str, ...], rules: Rules, options: TaggingOptions) -> None:
        """It finds the types in `labels`."""
        self._labels, self._rules, self._doubts = labels, rules, Doubts(labels, options)
        self._options = options

    def in_text(self, text: str, readings: Sequence[ModelReading], cue: str = "") -> Findings:
        """The rules read the `cue` before the text."""
        names: list[Span] = []
        likely: list[Span] = []
        for each in readings:
            found = self._doubts.choose(each.document, each.entities, each.probabilities)
            names, likely = names + found[0], likely + found[1]
        streets = list(with_house_numbers(text, names)) if "ADDRESS" in self._labels else []
        matches = [
            replace(span, start=max(span.start - len(cue), 0), end=span.end - len(cue))
            for span in self._rules.find(cue + text)
            if span.label in (OUTSIDE, *self._labels) and span.end > len(cue)
        ]
        if cue:  # a rule may be anchored to the start of a text
            matches += self.in_text(text, ()).matches
        return Findings(text, matches, names, likely, streets)

    def in_piece(self, piece: Piece, readings: Sequence[ModelReading]) -> Findings:
        text = piece.text
        if piece.role in ("column", "key"):
            return self._in_key(piece, readings)
        if pieces.is_coordinate(piece) and "ADDRESS" in self._labels:
            return Findings(text, [Span(0, len(text), "ADDRESS", 1.0)])
        if pieces.is_secret(piece) and "SECRET" in self._labels:
            return Findings(text, [Span(0, len(text), "SECRET", 1.0)])
        if not text or pieces.is_harmless_number(piece):
            return Findings(text)
        found = self.in_text(text, readings, pieces.cue(piece))
        if pieces.is_category(piece):
            return self._in_category(found)
        if pieces.is_persons_name(piece) and (person := first_true(self._labels, pred=is_person)):
            found = replace(found, likely=[*found.likely, Span(0, len(text), person, 1.0)])
        stem = pieces.without_suffix(text)
        in_stem = self.in_text(stem, ()).matches if stem != text else ()
        # `notes.jsonl` has the form of a user's name. The model has read its words.
        matches = [
            span
            for span in (*found.matches, *in_stem)
            if span.label != "HANDLE" or not pieces.is_file_name(text, span.start, span.end)
        ]
        return replace(found, matches=matches)

    def _in_category(self, found: Findings) -> Findings:
        """A category has a capital or an underscore as a matter of course, so neither is a sign."""
        matches = [span for span in found.matches if not self._is_only_joined(found.text, span)]
        is_likely = any(
            (span.score or 0) >= self._options.threshold_for(span.label, LOWER_CASE_THRESHOLD)
            for span in found.likely
        )
        return found if is_likely else Findings(found.text, matches)

    def _is_only_joined(self, text: str, match: Span) -> bool:
        """Whether it is a user's name by its underscore alone, and by no rule of the user's."""
        return match.label == "HANDLE" and match not in self.in_text(text, ()).matches

    def _in_key(self, key: Piece, readings: Sequence[ModelReading]) -> Findings:
        """Only what is surely data. A column's name, such as `Status` or `q101`, seldom is."""

        def is_full_name(span: Span) -> bool:
            return is_person(span.label) and len(name_parts(key.text[span.start : span.end])) > 1

        def is_heading(match: Span) -> bool:
            has_letters = any(map(str.isalpha, key.text[match.start : match.end]))
            is_made_up = match.label in ("ID", "HANDLE") and has_letters and "@" not in key.text
            return is_made_up or match.label in WEAK_TYPES

        found = self.in_text(key.text, readings)
        names = [span for span in found.names if (span.score or 0) >= _MIN_SCORE_IN_KEY]
        if pieces.is_programmers_name(key.text):
            names = []
        elif key.role == "key":
            names = [span for span in names if is_full_name(span) or key.text[0].isupper()]
            return Findings(key.text, found.matches, names)
        matches = [span for span in found.matches if not is_heading(span)]
        return Findings(key.text, matches, list(filter(is_full_name, names)))
