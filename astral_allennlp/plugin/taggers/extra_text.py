"""Text that a model learns from beside its training data: rehearsed, or with guessed labels."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from allennlp.nn.util import move_to_device
from torch import Tensor

from astral_allennlp.plugin.taggers.adversaries import Adversary


@dataclass(frozen=True, eq=False)
class ExtraText:
    """Labelled batches. Each training step adds the loss of one of them."""

    batches: Sequence[dict[str, Any]]
    adversary: Adversary | None = None

    def loss(self, forward: Callable[..., tuple[Tensor, Tensor]], device: torch.device) -> Tensor:
        """`forward` is the tagger's `encode_with_loss`."""
        batch = move_to_device(random.choice(self.batches), device)
        return forward(**batch, adversary=self.adversary)[1]
