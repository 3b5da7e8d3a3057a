"""The two rounds of ASTRAL's adversarial training (eqs. 10-15)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

Layer = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Rounds:
    """The losses of the clean round (`primal`) and of the perturbed one."""

    encoded: Tensor  # H′ of the first round
    primal: Tensor
    adversarial: Tensor


@dataclass(frozen=True)
class Attack:
    """Perturbs the BiLSTM's input (E′ in the paper) and the CRF's input (H′) to raise the loss."""

    direction: Callable[[Tensor, Tensor], Tensor]  # one of `perturbations`
    embedded_epsilon: float  # at E′
    encoded_epsilon: float  # at H′

    def scaled(self, share: float) -> "Attack":
        return Attack(self.direction, share * self.embedded_epsilon, share * self.encoded_epsilon)

    def run(
        self, embedded: Tensor, mask: Tensor, encode: Layer, loss: Layer, weights: Iterable[Tensor]
    ) -> Rounds:
        """`embedded` is E′, `encode` takes it to H′, and `loss` takes that to a scalar.

        `weights` must include every parameter of `encode` and `loss`.
        """
        start = embedded.detach().requires_grad_()
        learned = [weight for weight in weights if weight.requires_grad]
        # Leaving this block rewinds the generator, so the second round draws the same dropout.
        with torch.random.fork_rng([embedded.device] if embedded.is_cuda else []):
            encoded = encode(start)
            primal = loss(encoded)
        # `.backward()` here would fire DistributedDataParallel's hooks, and spoil its gradients.
        at_encoded, at_embedded, *at_weights = torch.autograd.grad(
            primal, [encoded, start, *learned], allow_unused=True
        )
        primal = _KnownGradients.apply(
            primal.detach(), (at_embedded, *at_weights), embedded, *learned
        )
        attacked = embedded + self.embedded_epsilon * self._step(embedded, at_embedded, mask)
        attacked = encode(attacked) + self.encoded_epsilon * self._step(encoded, at_encoded, mask)
        return Rounds(encoded.detach(), primal, loss(attacked))

    def _step(self, target: Tensor, gradient: Tensor, mask: Tensor) -> Tensor:
        real = mask.unsqueeze(-1)
        return self.direction(target.detach().float() * real, gradient.float() * real)


class _KnownGradients(torch.autograd.Function):
    """A loss whose gradients are known already, which saves a second backward pass."""

    @staticmethod
    def forward(ctx: Any, loss: Tensor, gradients: Sequence[Tensor | None], *_: Tensor) -> Tensor:
        ctx.gradients = gradients
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(None if each is None else upstream * each for each in ctx.gradients)
