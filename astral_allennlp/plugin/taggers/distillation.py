"""The loss that keeps a model's emissions near those of the model that its run started from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from torch import Tensor

#: A key of a training sentence's metadata: the emissions (length, tags) to stay near.
#: NaN leaves a score free.
TARGET_EMISSIONS = "target_emissions"


def distillation_losses(
    emissions: Tensor, metadata: Sequence[Mapping[str, Any]]
) -> Iterator[Tensor]:
    """Each targeted sentence's share of the batch's loss: its words' mean squared changes."""
    for row, fields in enumerate(metadata):
        if (target := fields.get(TARGET_EMISSIONS)) is not None:
            target = target.to(emissions.device)  # not every data loader moves the metadata
            held = ~target.isnan()
            change = (emissions[row, : len(target)] - target.nan_to_num()) * held
            per_word = change.square().sum(1) / held.sum(1).clamp(min=1)
            yield per_word.sum() / len(metadata)
