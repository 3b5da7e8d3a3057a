import torch

from astral_allennlp.core.unit_vectors import FrozenVectors, window, with_width


def filled():
    vectors = FrozenVectors(2)
    # Less their mean of (3, 10), these are ±(2, -2), whose root mean square is 2.
    vectors.fill(torch.tensor([70, 20]), torch.tensor([[5.0, 8.0], [1.0, 12.0]]))
    return vectors


def test_a_key_gets_its_standardised_row_and_any_other_gets_zeros():
    found = filled()(torch.tensor([[20, 70, 0, 5, 50, 99]]))
    assert found.tolist() == [[[-1, 1], [1, -1]] + [[0, 0]] * 4]


def test_an_empty_table_takes_the_size_of_the_weights_that_it_loads():
    loaded, keys = FrozenVectors(2), torch.tensor([70, 3])
    assert loaded(keys).tolist() == [[0, 0], [0, 0]]
    loaded.load_state_dict(filled().state_dict())
    assert loaded(keys).tolist() == [[1, -1], [0, 0]]


def test_a_window_sees_zeros_beyond_the_sentence_and_never_its_padding():
    vectors = torch.tensor([[[1.0], [2.0], [3.0]], [[4.0], [9.0], [9.0]]])
    mask = torch.tensor([[True, True, True], [True, False, False]])
    joined = window(vectors, mask, [-2, 0, 1])
    assert joined[mask].tolist() == [[0, 1, 2], [0, 2, 3], [1, 3, 0], [0, 4, 0]]


def test_narrowing_keeps_the_distances_of_points_that_lie_in_fewer_dimensions():
    generator = torch.Generator().manual_seed(0)
    rows = torch.randn(9, 2, generator=generator) @ torch.randn(2, 5, generator=generator) + 3
    narrow = with_width(rows, 2)
    assert narrow.shape == (9, 2)
    torch.testing.assert_close(torch.pdist(narrow), torch.pdist(rows), atol=1e-4, rtol=0)
