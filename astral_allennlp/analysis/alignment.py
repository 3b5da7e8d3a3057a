"""Lays a prediction's entities over the gold text, or says where the two files part."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from astral_allennlp.analysis.transcript import Transcript
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Span

# Tools that correct spelling change a few words in a row. This many is another text.
_LONGEST_CHANGE = 10


@dataclass(frozen=True)
class Prediction:
    source: str
    #: Over the gold transcript's text. Sorted, and never overlapping.
    entities: Sequence[Span]
    warnings: Sequence[str] = ()


def align(gold: Transcript, predicted: Transcript) -> Prediction:
    if gold.words != predicted.words and _letters(gold) == _letters(predicted):
        prediction = _by_character(gold, predicted)
    else:
        prediction = _by_position(gold, predicted)
    return _without_unjudged(gold, prediction)


def _letters(transcript: Transcript) -> str:
    return "".join(transcript.text[offset] for offset in _letter_offsets(transcript))


def _letter_offsets(transcript: Transcript) -> list[int]:
    """Where the characters are that no tokeniser adds or drops."""
    return [
        offset
        for offset, character in enumerate(transcript.text)
        if not character.isspace() and character != "\u200b"
    ]


def _by_character(gold: Transcript, predicted: Transcript) -> Prediction:
    ours, theirs = _letter_offsets(gold), _letter_offsets(predicted)

    def letters(offsets: list[int], entity: Span) -> tuple[int, int]:
        return bisect_left(offsets, entity.start), bisect_left(offsets, entity.end)

    # A gold entity may have a blank word at its edge, which a match need not repeat.
    gold_bounds = {letters(ours, entity): (entity.start, entity.end) for entity in gold.entities}
    entities = []
    for entity in predicted.entities:
        first, last = letters(theirs, entity)
        if first < last:
            start, end = gold_bounds.get((first, last), (ours[first], ours[last - 1] + 1))
            entities.append(replace(entity, start=start, end=end))
    warnings = [
        f"{predicted.source} cuts the text into other words than {gold.source} "
        f"({len(predicted.words):,} against {len(gold.words):,}), "
        "so entities were matched by their characters."
    ]
    if blank := len(predicted.entities) - len(entities):
        warnings.append(f"{predicted.source}: entities of blank words alone, left out: {blank:,}.")
    return Prediction(predicted.source, entities, warnings)


def _by_position(gold: Transcript, predicted: Transcript) -> Prediction:
    pairs = list(zip(gold.words, predicted.words, strict=False))
    parting = _parting(gold.words, predicted.words)
    if parting is not None:
        raise AstralError(_mismatch(gold, predicted, parting))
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
            f"{_quote(predicted.words[first])} for {_quote(gold.words[first])}."
        )
    return Prediction(predicted.source, entities, warnings)


def _parting(ours: Sequence[str], theirs: Sequence[str]) -> int | None:
    """The word at which two files fall out of step, or None if they only respell some words."""
    differs = [a.casefold() != b.casefold() for a, b in zip(ours, theirs, strict=False)]
    uneven = len(ours) != len(theirs)
    start = 0
    for different, run in groupby(differs):
        end = start + len(list(run))
        if different and (
            end - start >= min(_LONGEST_CHANGE, max(len(differs), 2))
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


def _mismatch(gold: Transcript, predicted: Transcript, parting: int) -> str:
    ours = theirs = parting
    # Files that are tokenised differently part in their words long before they do in their text.
    letters = zip(_letters(gold), _letters(predicted), strict=False)
    gold_offsets, predicted_offsets = _letter_offsets(gold), _letter_offsets(predicted)
    shared = next(
        (index for index, (a, b) in enumerate(letters) if a != b),
        min(len(gold_offsets), len(predicted_offsets)),
    )
    by_letter = _word_of(gold, gold_offsets, shared), _word_of(predicted, predicted_offsets, shared)
    if min(by_letter) > parting:
        ours, theirs = by_letter
    return (
        f"the files don't line up: {_describe(predicted, theirs)}, but {_describe(gold, ours)}. "
        f"They hold {len(predicted.words):,} and {len(gold.words):,} words; "
        "both must hold the same text in the same order."
    )


def _word_of(transcript: Transcript, offsets: list[int], letter: int) -> int:
    return transcript.word_at(offsets[letter]) if letter < len(offsets) else len(transcript.words)


def _describe(transcript: Transcript, word: int) -> str:
    if word == len(transcript.words):
        return f"{transcript.place(word - 1)} is the end"
    return f"{transcript.place(word)} has {_quote(' '.join(transcript.words[word : word + 4]))}"


def _quote(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:60] + "…")


def _without_unjudged(gold: Transcript, prediction: Prediction) -> Prediction:
    """Leaves out entities that are neither right nor wrong, because their gold tag is `?`."""
    if not gold.unknown:
        return prediction
    kept = [each for each in prediction.entities if gold.unknown.isdisjoint(gold.words_of(each))]
    warning = (
        f"`?` tags leave {len(gold.unknown):,} of the words in {gold.source} in doubt. Entities of "
        f"{prediction.source} on those words, left out: {len(prediction.entities) - len(kept):,}."
    )
    return Prediction(prediction.source, kept, [*prediction.warnings, warning])
