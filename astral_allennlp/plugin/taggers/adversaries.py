"""The adversaries that a tagger's config can choose from."""

from collections.abc import Callable

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from astral_allennlp.core.astral import perturbations
from astral_allennlp.core.astral.adversary import Attack
from astral_allennlp.errors import AstralError


class Adversary(nn.Module, Registrable):
    """Perturbs the embeddings by `embedded_epsilon` and the encoder's output by `encoded_epsilon`.

    Both epsilons rise from zero over the first `warm_up` attacks.
    An attack doubles the cost of a batch, so it can be kept to one batch in `every`.
    """

    direction: Callable[[Tensor, Tensor], Tensor]
    batches: Tensor

    def __init__(
        self,
        embedded_epsilon: float = 0.01,
        encoded_epsilon: float = 0.01,
        warm_up: int = 0,
        every: int = 1,
    ) -> None:
        super().__init__()
        if min(embedded_epsilon, encoded_epsilon, warm_up) < 0:
            raise AstralError("An adversary's epsilons and warm_up must not be negative.")
        if every < 1:
            raise AstralError(f"An adversary's `every` must be at least 1, not {every}.")
        self.warm_up, self.every = warm_up, every
        # The count is saved in checkpoints, so that a recovered run goes on at the same strength.
        self.register_buffer("batches", torch.tensor(0), persistent=warm_up > 0)
        self.attack = Attack(type(self).direction, embedded_epsilon, encoded_epsilon)

    def attacks_now(self) -> bool:
        """Whether to attack the batch at hand. The draw is torch's, which a checkpoint restores."""
        return self.every == 1 or int(torch.randint(self.every, ())) == 0

    def next_attack(self) -> Attack:
        self.batches += 1
        return self.attack.scaled(min(1, int(self.batches) / max(1, self.warm_up)))


@Adversary.register("printed")
class PrintedAdversary(Adversary):
    """Registered as `printed`: ε·X⊙d/‖d‖, the paper's eq. 13."""

    direction = staticmethod(perturbations.printed)


@Adversary.register("abs")
class AbsoluteAdversary(Adversary):
    """Registered as `abs`: ε·|X|⊙d/‖d‖, which unlike eq. 13 always goes uphill."""

    direction = staticmethod(perturbations.absolute)


@Adversary.register("token")
class TokenAdversary(Adversary):
    """Registered as `token`: ε·‖xₜ‖·dₜ/‖dₜ‖ for each token."""

    direction = staticmethod(perturbations.per_token)
