"""Three readings of ASTRAL's eq. 13, each for an ε of 1.

Each takes a target and the loss's gradient there, both float32, of shape (batch, length, dim) and
zero on padding. Norms never span sentences, so a sentence's batch does not change its perturbation.
"""

import torch
from torch import Tensor


def printed(target: Tensor, gradient: Tensor) -> Tensor:
    """X ⊙ d / ‖d‖, as printed. It lowers the loss wherever X is negative."""
    return target * _unit(gradient, (1, 2))


def absolute(target: Tensor, gradient: Tensor) -> Tensor:
    """|X| ⊙ d / ‖d‖: the same size as `printed`, and always uphill."""
    return printed(target.abs(), gradient)


def per_token(target: Tensor, gradient: Tensor) -> Tensor:
    """‖xₜ‖ · dₜ / ‖dₜ‖: each token moves uphill by a share of its own length."""
    return target.norm(dim=2, keepdim=True) * _unit(gradient, (2,))


def _unit(gradient: Tensor, dims: tuple[int, ...]) -> Tensor:
    tiny = torch.finfo(gradient.dtype).tiny
    # A confident model's gradient is so small that its square underflows, so rescale it first.
    gradient = gradient / gradient.abs().amax(dims, keepdim=True).clamp(min=tiny)
    return gradient / torch.linalg.vector_norm(gradient, dim=dims, keepdim=True).clamp(min=tiny)
