"""Keeps the types of the model that a run starts from, where the new data does not label them.

Trained on as it stands, such data would teach that those types are `O`. Three things prevent it,
all prepared before the first update, while the model is still the earlier one:

- Its confident answers on the training text fill in the missing labels.
- Its emissions for those types become targets, which constrain the network even on words that
  are no entity.
- It rehearses some bundled text that is rich in names. A user's text may have few names, and then
  nothing else would stop a new type from claiming them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, nan
from pathlib import Path

import torch
from allennlp.data import DataLoader, Instance

from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.corpus.schemes import OUTSIDE, possible_tags
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log
from astral_allennlp.plugin.backend import AllenNlpBackend
from astral_allennlp.plugin.data.batches import tensor_batches
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.distillation import TARGET_EMISSIONS
from astral_allennlp.plugin.taggers.extra_text import ExtraText
from astral_allennlp.plugin.taggers.margin import MarginTagger
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.tagging.backend import Prediction
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.tokeniser import Tokeniser

#: How probable an entity, or a word's being outside every entity, must be to become a label.
CONFIDENCE = 0.9
#: Model-written English fiction: a sentence a line, with an empty line between documents.
_REHEARSAL_TEXT = Path(__file__).with_name("rehearsal.txt")
_REHEARSAL_BATCH_SIZE = 8
#: A new tag begins with the weights of `O`, and this much less bias.
_NEW_TAG_HANDICAP = 3.0


def keep_old_types(
    model: ChainTagger, reader: NerReader, loader: DataLoader, start: Manifest
) -> None:
    """Prepares the model and its training instances, after `declare_found_types`.

    The model must still have the weights that it started with.
    """
    earlier = _EarlierModel(model, reader, frozenset(start.labels))
    instances = list(loader.iter_instances())
    own_gaps = {_missing(_sentence(each), earlier.types) for each in instances}
    gaps = set().union(*from_every_worker(own_gaps))
    if not (names := ", ".join(sorted(set().union(*gaps)))):
        return
    if model.depth > 1:
        raise AstralError(
            f"The data does not label {names}, and a nested model cannot keep types without "
            "labels. Add data that has them; to drop them, list them as labelled: PATH=TYPE,TYPE."
        )
    if getattr(loader, "max_instances_in_memory", None):
        raise AstralError(
            f"The data does not label {names}. To keep those types, take "
            "`max_instances_in_memory` out of the data loader; to drop them, list them as labelled."
        )

    partial = [each for each in instances if _missing(_sentence(each), earlier.types)]
    predictions = earlier.predict(partial)
    parents = _parent_types(list(map(_sentence, partial)), predictions)
    added = earlier.label(partial, predictions, earlier.types)
    log.warning(
        f"The data does not label {names}, so the earlier model keeps those types: "
        f"{sum(from_every_worker(added)):,} of its own confident entities fill in for them. "
        "If the data does label one of them, and has none, list its types: PATH=TYPE,TYPE."
    )
    is_english = start.tokeniser.language == "en" and not start.tokeniser.characters
    never_labelled = frozenset.intersection(*gaps)
    if never_labelled and is_english and earlier.leaves_tags_open:
        model.extra_text = [earlier.rehearsal(never_labelled, parents)]
    earlier.initialise_new_tags()


@dataclass(frozen=True)
class _EarlierModel:
    """A model before its first update, as a teacher of the `types` that it already has."""

    model: ChainTagger
    reader: NerReader
    types: frozenset[str]

    @property
    def leaves_tags_open(self) -> bool:
        """The margin loss needs every tag, so it takes every answer, confident or not."""
        return not isinstance(self.model, MarginTagger)

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        """The tags of new types, still untrained, are ruled out."""
        bias = self.model.tag_bias
        self.model.tag_bias = bias.masked_fill(~self._tags_of(self.types), -inf)
        try:
            backend = AllenNlpBackend(self.model.eval(), self.reader)
            return backend.predict_instances(instances, probabilities=True)
        finally:
            self.model.tag_bias = bias

    @torch.no_grad()
    def label(
        self,
        instances: Sequence[Instance],
        predictions: Sequence[Prediction],
        types: frozenset[str],
    ) -> int:
        """Gives each instance labels and target emissions for those of `types` that it lacks.

        Returns the number of entities added.
        """
        for members, batch in tensor_batches(instances, self.model):
            emissions = self.model.unbiased_chain(batch["tokens"], batch["metadata"]).emissions
            for instance, scores in zip(members, emissions, strict=True):
                held = self._tags_of(_missing(_sentence(instance), types))
                target = scores[: len(instance["tokens"])].masked_fill(~held, nan)
                for span in _sentence(instance).spans:  # the user's own labels win
                    target[span.start : span.end] = nan
                instance["metadata"].metadata[TARGET_EMISSIONS] = target.half().cpu()
        confidence, added = CONFIDENCE if self.leaves_tags_open else 0, 0
        for instance, prediction in zip(instances, predictions, strict=True):
            before = _sentence(instance)
            after = fill_in(before, prediction, types, confidence, self.model.tags.types)
            self.reader.set_labels(instance, after, self.model.vocab)
            added += len(after.spans) - len(before.spans)
        return added

    def rehearsal(self, types: frozenset[str], parents: set[str]) -> ExtraText:
        """Batches of the bundled text. An entity of a parent type may still take a new type."""
        texts = _REHEARSAL_TEXT.read_text(encoding="utf-8").split("\n\n")
        documents = [Document.from_words(map(str.split, text.splitlines())) for text in texts]
        instances = list(self.reader.documents_to_instances(documents, Tokeniser()))
        for each in instances:
            self.reader.set_labels(each, Sentence(_sentence(each).words, known_types=frozenset()))
        predictions = [
            replace(found, spans=tuple(span for span in found.spans if span.label not in parents))
            for found in self.predict(instances)
        ]
        self.label(instances, predictions, types)
        batches = tensor_batches(instances, self.model, _REHEARSAL_BATCH_SIZE)
        return ExtraText([batch for _, batch in batches])

    @torch.no_grad()
    def initialise_new_tags(self) -> None:
        """As `O` scores low on the old types' entities, a new tag then starts out low there too."""
        is_new, outside = ~self._tags_of(self.types), self.model.tags.names.index(OUTSIDE)
        layer = self.model.emissions
        layer.weight[is_new] = layer.weight[outside].clone()
        layer.bias[is_new] = layer.bias[outside] - _NEW_TAG_HANDICAP

    def _tags_of(self, types: frozenset[str]) -> torch.Tensor:
        """True for `O` and for the tags of these types."""
        flags = [tag == OUTSIDE or tag[2:] in types for tag in self.model.tags.names]
        return torch.tensor(flags, device=self.model.tag_bias.device)


def fill_in(
    sentence: Sentence,
    prediction: Prediction,
    old_types: frozenset[str],
    confidence: float,
    all_types: Sequence[str],
) -> Sentence:
    """Adds the predicted entities of the old types that the sentence was not labelled for.

    The sentence's own labels always win. Where the prediction is unsure, or overlaps one of those
    labels, a word may still be `O` or any of `all_types` that the sentence was not labelled for.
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
    choices = possible_tags(sentence, all_types)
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


def declare_found_types(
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


def _parent_types(sentences: Sequence[Sentence], predictions: Sequence[Prediction]) -> set[str]:
    """The old types that a labelled type seems to be a kind of, as CITY is of LOC.

    That is so where the earlier model confidently gives one type to most of its entities.
    """
    totals: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for sentence, prediction in zip(sentences, predictions, strict=True):
        found = {
            (s.start, s.end): s.label for s in prediction.spans if (s.score or 0) >= CONFIDENCE
        }
        for span in sentence.spans:
            totals[span.label] += 1
            if parent := found.get((span.start, span.end)):
                pairs[span.label, parent] += 1
    totals = sum(from_every_worker(totals), Counter())
    pairs = sum(from_every_worker(pairs), Counter())
    return {parent for (label, parent), count in pairs.items() if count > totals[label] / 2}


def _missing(sentence: Sentence, old_types: frozenset[str]) -> frozenset[str]:
    return frozenset() if sentence.known_types is None else old_types - sentence.known_types


def _sentence(instance: Instance) -> Sentence:
    return instance["metadata"]["sentence"]
