"""Turns instances into the tensors that a model takes, outside a data loader."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from allennlp.data import Batch, Instance, Vocabulary
from allennlp.models import Model
from allennlp.nn.util import move_to_device

from astral_allennlp.plugin.data.sampler import batch_by_length


def tensor_batches(
    instances: Sequence[Instance], model: Model, max_size: int = 128
) -> Iterator[tuple[list[Instance], dict[str, Any]]]:
    """Batches of similar length: each one's instances, and its tensors on the model's device."""
    device = next(model.parameters()).device
    for numbers in batch_by_length([len(each["tokens"]) for each in instances], max_size):
        members = [instances[number] for number in numbers]
        yield members, as_tensors(members, model.vocab, device)


def as_tensors(
    instances: Iterable[Instance], vocab: Vocabulary, device: torch.device
) -> dict[str, Any]:
    batch = Batch(instances)
    batch.index_instances(vocab)
    return move_to_device(batch.as_tensor_dict(), device)
