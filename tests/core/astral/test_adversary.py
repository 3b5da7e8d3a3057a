import pytest
import torch
from torch import nn

from astral_allennlp.core.astral.adversary import Attack
from astral_allennlp.core.astral.perturbations import absolute, per_token, printed

MASK = torch.tensor([[True, True, True], [True, False, False]])
TARGET = torch.tensor([[[3.0, -4.0], [0.0, 2.0]]])
GRADIENT = torch.tensor([[[2.0, 0.0], [1.0, -2.0]]])  # of norm 3


def attack(direction, embedded_epsilon, encoded_epsilon):
    torch.manual_seed(0)
    embedded = torch.randn(2, 3, 8)
    encode, top = nn.Sequential(nn.Linear(8, 8), nn.Dropout(0.5), nn.Tanh()), nn.Linear(8, 1)
    rounds = Attack(direction, embedded_epsilon, encoded_epsilon).run(
        embedded, MASK, encode, lambda h: top(h)[MASK].square().sum(), encode.parameters()
    )
    return rounds, encode


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        (printed, [[2, 0], [0, -4 / 3]]),
        (absolute, [[2, 0], [0, -4 / 3]]),
        (per_token, [[5, 0], [2 / 5**0.5, -4 / 5**0.5]]),
    ],
)
@pytest.mark.parametrize("scale", [1, 1e-30])
def test_perturbations_by_hand_however_small_the_gradient(direction, expected, scale):
    torch.testing.assert_close(direction(TARGET, scale * GRADIENT), torch.tensor([expected]))


def test_the_printed_perturbation_goes_downhill_where_the_target_is_negative():
    target, gradient = -torch.ones(1, 1, 2), torch.ones(1, 1, 2)
    assert (printed(target, gradient) * gradient).sum() < 0
    assert (absolute(target, gradient) * gradient).sum() > 0


@pytest.mark.parametrize("direction", [printed, absolute, per_token])
def test_no_gradient_gives_no_perturbation(direction):
    assert not direction(TARGET, torch.zeros_like(TARGET)).any()


@pytest.mark.parametrize("direction", [printed, absolute, per_token])
def test_with_no_epsilon_both_rounds_agree_even_under_dropout(direction):
    rounds, _ = attack(direction, 0, 0)
    assert rounds.adversarial == rounds.primal


@pytest.mark.parametrize("direction", [absolute, per_token])
@pytest.mark.parametrize("epsilons", [(0.01, 0), (0, 0.01)])
def test_a_small_epsilon_at_either_target_raises_the_loss(direction, epsilons):
    rounds, _ = attack(direction, *epsilons)
    assert rounds.adversarial > rounds.primal


def test_finding_the_perturbation_leaves_no_gradient_in_the_weights():
    _, encode = attack(per_token, 0.1, 0.1)
    assert all(weight.grad is None for weight in encode.parameters())


def test_padding_is_not_perturbed_and_counts_in_no_norm():
    seen = []

    def spy(target, gradient):
        seen.extend([target, gradient])
        return printed(target, gradient)

    attack(spy, 0.1, 0.1)
    assert len(seen) == 4
    assert not any(tensor[~MASK].any() for tensor in seen)


def test_both_rounds_have_the_gradients_that_plain_autograd_gives():
    torch.manual_seed(0)
    embed, encode, top = nn.Linear(8, 8), nn.Linear(8, 8), nn.Linear(8, 1)
    weights = list(nn.ModuleList([embed, encode, top]).parameters())
    embedded = embed(torch.randn(2, 3, 8))

    def loss(encoded):
        return top(encoded.tanh())[MASK].square().sum()

    rounds = Attack(per_token, 0.1, 0.2).run(embedded, MASK, encode, loss, weights)
    ours = torch.autograd.grad(3 * rounds.primal + rounds.adversarial, weights, retain_graph=True)

    encoded = encode(embedded)
    first, second = torch.autograd.grad(loss(encoded), [embedded, encoded], retain_graph=True)
    attacked = encode(embedded + 0.1 * per_token(embedded.detach(), first))
    attacked = attacked + 0.2 * per_token(encoded.detach(), second)
    plain = torch.autograd.grad(3 * loss(encoded) + loss(attacked), weights)
    torch.testing.assert_close(ours, plain)
