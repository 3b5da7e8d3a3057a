"""Turns instances into the tensors that a model takes, outside a data loader."""

from collections.abc import Iterator, Sequence
from typing import Any

from allennlp.data import Batch, Instance
from allennlp.models import Model
from allennlp.nn.util import get_device_of, move_to_device

from astral_allennlp.plugin.data.sampler import batch_by_length


def tensor_batches(
    instances: Sequence[Instance], model: Model, max_size: int = 128
) -> Iterator[tuple[list[Instance], dict[str, Any]]]:
    """Batches of similar length: each one's instances, and its tensors on the model's device."""
    device = get_device_of(next(model.parameters()))
    for numbers in batch_by_length([len(each["tokens"]) for each in instances], max_size):
        batch = Batch([instances[number] for number in numbers])
        batch.index_instances(model.vocab)
        yield batch.instances, move_to_device(batch.as_tensor_dict(), device)
