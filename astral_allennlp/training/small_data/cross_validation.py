"""Estimates a model's score from its own training data, by holding out each part in turn."""

import random
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import torch
from allennlp.data import Instance

from astral_allennlp.analysis.scoring.counts import MIN_UNITS
from astral_allennlp.messages import log
from astral_allennlp.plugin.data.batches import tensor_batches
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.metric import SpanF1, SpanScores
from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.training.small_data.learner import Learner

#: The estimate is of other models than the final one, which each saw less data. A bootstrap over
#: their answers does not see that, so its intervals are made this much wider.
_WIDENING = 1.3


@dataclass(frozen=True)
class Example:
    """A sentence to train on or to be scored on."""

    instance: Instance
    #: The user's own labels. The instance may also have some from the run's start model.
    gold: Sentence

    @classmethod
    def of(cls, instance: Instance) -> "Example":
        return cls(instance, instance["metadata"]["sentence"])

    @property
    def document(self) -> int:
        return self.instance["metadata"]["document"]


@dataclass(frozen=True)
class CrossValidated:
    #: Over all the held-out sentences together.
    scores: SpanScores
    loss: float
    gold: list[Sentence]
    #: The entities found in each gold sentence, by the model that was not trained on it.
    found: list[tuple[Span, ...]]


def cross_validate(
    learner: Learner, untrained: ChainTagger, examples: Sequence[Example], enough: int
) -> CrossValidated | None:
    """Stops after the fold that brings the held-out entities to `enough`, to save time.

    The result is None if the examples are one sentence, which cannot be divided.
    """
    metric, losses = SpanF1(nested=untrained.depth > 1), []
    gold: list[Sentence] = []
    found: list[tuple[Span, ...]] = []
    parts = list(hold_out_in_turn(examples, learner.plan.folds, learner.seed))
    for number, (training, held_out) in enumerate(parts, 1):
        began = time.monotonic()
        model = learner.fit(untrained, [each.instance for each in training], f"fold {number}")
        instances = [each.instance for each in held_out]
        own_gold, own_found = [each.gold for each in held_out], learner.predict(model, instances)
        metric.forget_names()
        metric.learn(each.gold for each in training)
        metric(own_found, own_gold, [each.document for each in held_out])
        gold, found = gold + own_gold, found + own_found
        with torch.no_grad():
            losses += [
                model(**batch)["loss"].item() for _, batch in tensor_batches(instances, model)
            ]
        entities = sum(len(sentence.all_spans) for sentence in gold)
        log.info(
            f"cross-validation, fold {number} of at most {len(parts)}  "
            f"{entities:,} entities held out so far  {time.monotonic() - began:.0f} s"
        )
        if entities >= enough:
            break
    return CrossValidated(metric.finish(_WIDENING), fmean(losses), gold, found) if parts else None


def hold_out_in_turn(
    examples: Sequence[Example], folds: int, seed: int
) -> Iterator[tuple[list[Example], list[Example]]]:
    """For each fold, the examples to train on and those to score. Each is scored just once."""
    groups = independent_groups(examples)
    random.Random(seed).shuffle(groups)
    parts: list[list[Example]] = [[] for _ in range(min(folds, len(groups)))]
    for group in groups:
        min(parts, key=len).extend(group)
    for held_out in parts if len(parts) > 1 else ():
        taken = set(map(id, held_out))
        yield [each for each in examples if id(each) not in taken], held_out


def independent_groups(examples: Sequence[Example]) -> list[list[Example]]:
    """Examples that must not be divided, because knowing one would give away the others.

    Those are a document and its copies, since names recur in a document. With too few documents to
    divide, they are a sentence and its copies.
    """
    documents: defaultdict[int, list[Example]] = defaultdict(list)
    for example in examples:
        documents[example.document].append(example)
    longest = max(map(len, documents.values()))
    by_document = len(documents) >= MIN_UNITS and longest <= len(examples) / 3
    groups: defaultdict[Hashable, list[Example]] = defaultdict(list)
    for unit in documents.values() if by_document else ([each] for each in examples):
        groups[tuple(each.gold.words for each in unit)] += unit
    return list(groups.values()) if len(groups) > 1 else [[each] for each in examples]
