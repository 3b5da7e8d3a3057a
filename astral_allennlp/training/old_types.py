"""Keeps the types of the model that a run starts from, where the new data does not label them.

Trained on as it stands, such data would teach that those types are `O`. So before the first
update, the model tags the training text, and its confident answers fill in the missing labels.
"""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import inf

from allennlp.data import DataLoader, Instance

from astral_allennlp.corpus.schemes import possible_tags
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.backend import AllenNlpBackend
from astral_allennlp.plugin.models.base import ChainTagger
from astral_allennlp.plugin.models.margin import MarginTagger
from astral_allennlp.plugin.reader import NerReader
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.tagging.backend import Prediction
from astral_allennlp.text.document import Sentence

logger = logging.getLogger(__name__)

#: How probable an entity, or a word's being outside every entity, must be to become a label.
CONFIDENCE = 0.9


def keep_old_types(
    model: ChainTagger,
    reader: NerReader,
    loaders: Mapping[str, DataLoader],
    old_types: frozenset[str],
) -> None:
    """Relabels the instances in place. `model` must still have the weights that it started with."""
    splits = {split: list(loader.iter_instances()) for split, loader in loaders.items()}
    _declare_found_types([each for split in splits.values() for each in split], reader, model)
    partial = [each for each in splits["train"] if _missing(_sentence(each), old_types)]
    added = 0
    missing = {label for each in partial for label in _missing(_sentence(each), old_types)}
    if missing and getattr(loaders["train"], "max_instances_in_memory", None):
        raise AstralError(
            f"The data does not label {', '.join(sorted(missing))}. To keep those types, take "
            "`max_instances_in_memory` out of the data loader; to drop them, list them as labelled."
        )
    # The margin loss cannot leave a word's tag open, so it takes every answer.
    confidence = 0 if isinstance(model, MarginTagger) else CONFIDENCE
    for instance, prediction in zip(partial, _tag(model, reader, partial, old_types), strict=True):
        before = _sentence(instance)
        after = fill_in(before, prediction, old_types, confidence)
        reader.set_labels(instance, after, model.vocab)
        added += len(after.spans) - len(before.spans)
    if names := ", ".join(sorted(set().union(*from_every_worker(missing)))):
        logger.warning(
            f"The data does not label {names}, so the earlier model keeps those types: "
            f"{sum(from_every_worker(added)):,} of its own confident entities fill in for them. "
            "If the data does label one of them, and has none, list its types: PATH=TYPE,TYPE."
        )


def fill_in(
    sentence: Sentence, prediction: Prediction, old_types: frozenset[str], confidence: float
) -> Sentence:
    """Adds the predicted entities of the old types that the sentence was not labelled for.

    The sentence's own labels always win. Where the prediction is unsure, or overlaps one of those
    labels, a word may still be `O` or any of the missing types.
    """
    missing = _missing(sentence, old_types)
    free = set(range(len(sentence.words))) - sentence.unknown
    for span in sentence.spans:
        free.difference_update(range(span.start, span.end))
    added = [
        span
        for span in prediction.spans
        if span.label in missing
        and (span.score or 0) >= confidence
        and free.issuperset(range(span.start, span.end))
    ]
    for span in added:
        free.difference_update(range(span.start, span.end))
    choices = possible_tags(sentence, old_types)
    unsure = tuple(
        (i, choices[i] or frozenset())
        for i in sorted(free)
        if max(0, 1 - sum(prediction.probabilities[i][label] for label in missing)) < confidence
    )
    return replace(
        sentence,
        spans=tuple(sorted([*sentence.spans, *added])),
        open_tags=sentence.open_tags + unsure,
        known_types=old_types.union(sentence.known_types or ()),
    )


def _declare_found_types(
    instances: Sequence[Instance], reader: NerReader, model: ChainTagger
) -> None:
    """Data that does not say which types it labels is taken to label those that occur in it."""
    undeclared = [each for each in instances if _sentence(each).known_types is None]
    own = {span.label for each in undeclared for span in _sentence(each).all_spans}
    found = frozenset().union(*from_every_worker(own))
    # Data with no entity at all can only be meant as examples of what is not one.
    if found and not found.issuperset(model.tags.types):
        for each in undeclared:
            reader.set_labels(each, replace(_sentence(each), known_types=found), model.vocab)


def _tag(
    model: ChainTagger, reader: NerReader, instances: Sequence[Instance], types: Collection[str]
) -> list[Prediction]:
    """What the earlier model would say: the tags of new types, still untrained, are ruled out."""
    bias = model.tag_bias
    is_new = [tag[2:] not in ("", *types) for tag in model.tags.names]
    model.tag_bias = bias.float().masked_fill(bias.new_tensor(is_new).bool(), -inf)
    try:
        backend = AllenNlpBackend(model.eval(), reader)
        return backend.predict_instances(instances, probabilities=True)
    finally:
        model.tag_bias = bias


def _missing(sentence: Sentence, old_types: frozenset[str]) -> frozenset[str]:
    return frozenset() if sentence.known_types is None else old_types - sentence.known_types


def _sentence(instance: Instance) -> Sentence:
    return instance["metadata"]["sentence"]
