import torch

from astral_allennlp.core.student.network import ContextNetwork, drop, group_maxima


def test_each_word_gets_the_maximum_over_its_group():
    vectors = torch.tensor([[1.0, -4], [5, 2], [3, -1], [-2, 7]])
    maxima = group_maxima(vectors, torch.tensor([0, 1, 0, 1]))
    assert maxima.tolist() == [[3, 0], [5, 7], [3, 0], [5, 7]]


def test_a_word_reads_its_own_section_and_no_other():
    torch.manual_seed(0)
    network, vectors = ContextNetwork(16, [[1, 2], [4]]), torch.randn(40, 16, requires_grad=True)
    words = torch.arange(40)
    states = network(vectors, [words // 5, words // 30, words])
    (gradient,) = torch.autograd.grad(states[29].sum(), vectors)
    read = gradient.any(1)
    # The convolutions reach 1 + 2 + 4 words back, and pooling reaches further.
    assert read[22:30].all() and read[:22].any() and not read[30:].any()


def test_dropout_hides_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = drop(torch.ones(500, 200), 0.2)
    assert dropped.unique().tolist() == [0, 1.25]
    assert abs(dropped.mean() - 1) < 0.02
