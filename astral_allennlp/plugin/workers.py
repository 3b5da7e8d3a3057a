"""What the processes of a distributed run tell one another."""

from typing import Any, TypeVar

import torch.distributed as dist
from allennlp.common.util import is_distributed

Value = TypeVar("Value")


def from_every_worker(value: Value) -> list[Value]:
    """Waits for every worker, and gives their values by rank. Without workers, just `[value]`."""
    if not is_distributed():
        return [value]
    values: list[Any] = [None] * dist.get_world_size()
    dist.all_gather_object(values, value)
    return values
