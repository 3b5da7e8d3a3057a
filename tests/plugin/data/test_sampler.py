import random

import pytest

from astral_allennlp.plugin.data.sampler import ByLengthSampler


def sample(lengths, **options):
    random.seed(0)
    instances = [{"tokens": range(length)} for length in lengths]
    sampler = ByLengthSampler(32, **options)
    batches = list(sampler.get_batch_indices(instances))
    assert len(batches) == sampler.get_num_batches(instances)
    return batches


def test_an_epoch_holds_every_sentence_once():
    batches = sample([1 + n % 40 for n in range(3200)], min_batches=50)
    assert sorted(i for batch in batches for i in batch) == list(range(3200))
    assert {len(batch) for batch in batches} == {32}


@pytest.mark.parametrize("size", [1, 30, 200, 1000])
def test_a_small_corpus_still_gets_its_updates_and_each_sentence_an_equal_share(size):
    batches = sample([10] * size, min_batches=50)
    chosen = [i for batch in batches for i in batch]
    assert 50 <= len(batches) < 100
    assert len({chosen.count(i) for i in range(size)}) == 1


def test_a_very_long_sentence_pads_no_other():
    assert [5] in sample([10] * 5 + [2500] + [10] * 5)


def test_no_sentences_give_no_batches():
    assert sample([], min_batches=50) == []
