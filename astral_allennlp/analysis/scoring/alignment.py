"""Maps predicted entities onto the gold file's text, or says where the two files diverge."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.errors import AstralError, quote
from astral_allennlp.text.document import Span

# A tool that corrects spelling may change a few words in a row. If this many in a row differ, the
# files hold different texts.
_MAX_CHANGED_IN_A_ROW = 10


@dataclass(frozen=True)
class AlignedPrediction:
    source: str
    #: In reading order, with offsets into the gold transcript's text.
    entities: Sequence[Span]
    warnings: Sequence[str] = ()
    #: By type, how many entities are left out because the gold file does not label their type.
    set_apart: Mapping[str, int] = field(default_factory=dict)

    def limited_to(self, labelled: Collection[str]) -> "AlignedPrediction":
        """Sets apart the entities of other types, which are neither right nor wrong.

        If that is all of them, they stay. The files then name their types differently, and the
        confusion matrix shows how.
        """
        kept = [entity for entity in self.entities if entity.label in labelled]
        others = Counter(entity.label for entity in self.entities if entity.label not in labelled)
        return (
            replace(self, entities=kept, set_apart=dict(sorted(others.items()))) if kept else self
        )


def align(gold: Transcript, predicted: Transcript) -> AlignedPrediction:
    """Matches words by position, or by character if the files are only tokenised differently."""
    if gold.words != predicted.words and _letters(gold) == _letters(predicted):
        prediction = _by_character(gold, predicted)
    else:
        prediction = _by_position(gold, predicted)
    return _without_unknown_words(gold, prediction)


def _letters(transcript: Transcript) -> str:
    return "".join(transcript.text[offset] for offset in _letter_offsets(transcript))


def _letter_offsets(transcript: Transcript) -> list[int]:
    """The offsets of the visible characters, which are the same however a text is tokenised."""
    return [
        offset
        for offset, character in enumerate(transcript.text)
        if not character.isspace() and character != "\u200b"
    ]


def _by_character(gold: Transcript, predicted: Transcript) -> AlignedPrediction:
    gold_offsets, predicted_offsets = _letter_offsets(gold), _letter_offsets(predicted)

    def letters(offsets: list[int], entity: Span) -> tuple[int, int]:
        return bisect_left(offsets, entity.start), bisect_left(offsets, entity.end)

    # A gold entity may begin or end with a blank word. A prediction of the same visible characters
    # is correct, so it takes the gold entity's bounds.
    gold_bounds = {
        letters(gold_offsets, entity): (entity.start, entity.end) for entity in gold.entities
    }
    entities = []
    for entity in predicted.entities:
        first, last = letters(predicted_offsets, entity)
        if first < last:
            visible = gold_offsets[first], gold_offsets[last - 1] + 1
            start, end = gold_bounds.get((first, last), visible)
            entities.append(replace(entity, start=start, end=end))
    warnings = [
        f"{predicted.source} cuts the text into other words than {gold.source} "
        f"({len(predicted.words):,} against {len(gold.words):,}), "
        "so entities were matched by their characters."
    ]
    if blank := len(predicted.entities) - len(entities):
        warnings.append(f"{predicted.source}: entities of blank words alone, left out: {blank:,}.")
    return AlignedPrediction(predicted.source, entities, warnings)


def _by_position(gold: Transcript, predicted: Transcript) -> AlignedPrediction:
    pairs = list(zip(gold.words, predicted.words, strict=False))
    divergence = _first_divergence(gold.words, predicted.words)
    if divergence is not None:
        raise AstralError(_describe_mismatch(gold, predicted, divergence))
    entities = []
    for entity in predicted.entities:
        words = predicted.words_of(entity)
        entities.append(replace(entity, start=gold.starts[words[0]], end=gold.ends[words[-1]]))
    warnings = []
    if changed := [index for index, (ours, theirs) in enumerate(pairs) if ours != theirs]:
        first = changed[0]
        warnings.append(
            f"{predicted.source} changes {len(changed):,} of {len(pairs):,} words, which were "
            f"matched by position. The first: {predicted.place(first)} has "
            f"{quote(predicted.words[first])} for {quote(gold.words[first])}."
        )
    return AlignedPrediction(predicted.source, entities, warnings)


def _first_divergence(ours: Sequence[str], theirs: Sequence[str]) -> int | None:
    """The word at which two files fall out of step, or None if they only respell a few words."""
    differs = [a.casefold() != b.casefold() for a, b in zip(ours, theirs, strict=False)]
    uneven = len(ours) != len(theirs)
    start = 0
    for different, run in groupby(differs):
        end = start + len(list(run))
        if different and (
            end - start >= min(_MAX_CHANGED_IN_A_ROW, max(len(differs), 2))
            or _is_shifted(ours[start:end], theirs[start:end])
            or (uneven and end == len(differs))
        ):
            return start
        start = end
    return len(differs) if uneven else None


def _is_shifted(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether three or more words are the same in both but have moved along."""
    return any(
        ours[shift:] == theirs[:-shift] or theirs[shift:] == ours[:-shift]
        for shift in range(1, len(ours) - 2)
    )


def _describe_mismatch(gold: Transcript, predicted: Transcript, divergence: int) -> str:
    gold_word = predicted_word = divergence
    # If the files are also tokenised differently, their words diverge long before their text does.
    # The place where the text diverges is then the one to report.
    letters = zip(_letters(gold), _letters(predicted), strict=False)
    gold_offsets, predicted_offsets = _letter_offsets(gold), _letter_offsets(predicted)
    shared = next(
        (index for index, (a, b) in enumerate(letters) if a != b),
        min(len(gold_offsets), len(predicted_offsets)),
    )
    by_letter = _word_of(gold, gold_offsets, shared), _word_of(predicted, predicted_offsets, shared)
    if min(by_letter) > divergence:
        gold_word, predicted_word = by_letter
    return (
        f"the files don't line up: {_describe(predicted, predicted_word)}, "
        f"but {_describe(gold, gold_word)}. "
        f"They hold {len(predicted.words):,} and {len(gold.words):,} words; "
        "both must hold the same text in the same order."
    )


def _word_of(transcript: Transcript, offsets: list[int], letter: int) -> int:
    return transcript.word_at(offsets[letter]) if letter < len(offsets) else len(transcript.words)


def _describe(transcript: Transcript, word: int) -> str:
    if word == len(transcript.words):
        return f"{transcript.place(word - 1)} is the end"
    return f"{transcript.place(word)} has {quote(' '.join(transcript.words[word : word + 4]))}"


def _without_unknown_words(gold: Transcript, prediction: AlignedPrediction) -> AlignedPrediction:
    """Leaves out entities that are neither right nor wrong, because their gold tag is `?`."""
    if not gold.unknown:
        return prediction
    kept = [each for each in prediction.entities if gold.unknown.isdisjoint(gold.words_of(each))]
    warning = (
        f"`?` tags leave {len(gold.unknown):,} of the words in {gold.source} in doubt. Entities of "
        f"{prediction.source} on those words, left out: {len(prediction.entities) - len(kept):,}."
    )
    return AlignedPrediction(prediction.source, kept, [*prediction.warnings, warning])
