"""Simulates how often the 95% interval holds the true F1, and how often a calibrated promise fails.

python benchmarks/intervals.py

In the simulated text each name is right or wrong in all of its mentions, which is the worst case.
"""

from collections.abc import Sequence

import numpy as np
import typer

from astral_allennlp.analysis.scoring.counts import Counts
from astral_allennlp.analysis.scoring.intervals import score_intervals
from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.labelling.calibrating import TaggedGold, calibrated_manifest
from astral_allennlp.labelling.thresholds import CannotPromise
from astral_allennlp.tagging.calibration import calibrated_score
from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.text.tokeniser import Tokeniser

TRUE_F1 = 0.6, 0.8, 0.9, 0.95
MINIMUM = 0.9
#: The mean number of mentions of a name that recurs.
MENTIONS = 3


def coverage(
    random: np.random.Generator, entities: int, f1: float, recur: bool, trials: int
) -> tuple[float, float]:
    """The share of intervals that hold `f1`, and their mean width.

    Either each entity is a unit of its own, or they are in five documents in which names recur.
    Half of the errors are wrong entities, and half are missed ones.
    """
    right = 3 * f1 / (4 - f1)  # F1 is 2 × right / (1 + right + (1 - right) / 2)
    outcomes = [Counts(1, 1, 1), Counts(1, 1, 0), Counts(1, 0, 0)]
    intervals = []
    for _ in range(trials):
        names = random.choice(3, entities, p=[right, (1 - right) / 2, (1 - right) / 2])
        units = [outcomes[name] for name in names]
        if recur:
            mentions = np.arange(entities).repeat(random.geometric(1 / MENTIONS, entities))
            units = [
                sum((units[n] for n in mentions[:entities] if n % 5 == document), Counts())
                for document in range(5)
            ]
        intervals.append(score_intervals(units, resamples=500).f1)
    low, high = np.array(intervals).T
    return float(np.mean((low <= f1) & (f1 <= high))), float(np.mean(high - low))


def tagged_gold(random: np.random.Generator, documents: int, names: int) -> TaggedGold:
    """A sentence for each mention. The model's precision is 0.91, and its scores are calibrated."""
    gold, found = [], []
    for document in range(documents):
        sentences = []
        for name, score in enumerate(random.beta(3, 0.3, names)):
            span, mentions = Span(0, 1, "PER", score), random.geometric(1 / MENTIONS)
            spans = (span,) if random.random() < score else ()
            sentences += [Sentence((f"{document}.{name}",), spans, offsets=((0, 1),))] * mentions
            found += [[span]] * mentions
        gold.append(Document("", tuple(sentences)))
    return TaggedGold(gold, found)


def promises(
    random: np.random.Generator, documents: int, names: int, trials: int
) -> Sequence[bool]:
    """For each trial that ends in a promise, whether the promise holds on as much new text."""
    manifest, held = Manifest(("PER",), Tokeniser()), []
    for _ in range(trials):
        gold = tagged_gold(random, documents, names)
        try:
            chosen = calibrated_manifest(manifest, gold, "precision", MINIMUM)
        except CannotPromise:
            continue
        new = tagged_gold(random, documents, names)
        kept = [
            bool(sentence.spans)
            for sentence, (span,) in zip(new.sentences, new.found, strict=True)
            if calibrated_score(chosen.calibration, span) >= chosen.thresholds["PER"]
        ]
        held.append(sum(kept) >= MINIMUM * len(kept))
    return held


def main(intervals: int = 600, calibrations: int = 200, seed: int = 0) -> None:
    random = np.random.default_rng(seed)
    print("Coverage in percent, and the interval's mean width in points\n")
    print("| Entities | Names |", " | ".join(f"F1 {100 * f1:.0f}" for f1 in TRUE_F1), "|")
    print("|---" * (2 + len(TRUE_F1)) + "|")
    for recur in False, True:
        for entities in 10, 20, 100:
            results = (coverage(random, entities, f1, recur, intervals) for f1 in TRUE_F1)
            cells = (f"{100 * held:.1f} ({100 * width:.0f})" for held, width in results)
            print(f"| {entities} | {'recur' if recur else 'independent'} |", " | ".join(cells), "|")
    print(f"\nA precision of {MINIMUM}, of {calibrations} calibrations\n")
    print("| Documents | Entities | Promised | Failed on new text |\n|---|---|---|---|")
    for documents, names in (5, 20), (5, 60):
        held = promises(random, documents, names, calibrations)
        entities = documents * names * MENTIONS
        print(f"| {documents} | {entities} | {len(held)} | {held.count(False)} |")


if __name__ == "__main__":
    typer.run(main)
