import pytest
import torch

from astral_allennlp.core.astral.memory import WordMemory, word_key

POOLS = {"mean": torch.mean, "min": torch.amin, "max": torch.amax}
DOCUMENTS = torch.tensor([0, 0, 1, 0, 2, 1, 1])


def batches(count):
    generator = torch.Generator().manual_seed(0)
    for _ in range(count):
        yield torch.randint(1, 9, (7,), generator=generator), torch.randn(7, 3, generator=generator)


@pytest.mark.parametrize("pooling", POOLS)
def test_pools_every_occurrence_so_far(pooling):
    memory, all_keys, all_vectors = WordMemory(3, pooling, 100), [], []
    for keys, vectors in batches(5):
        all_keys.append(keys)
        all_vectors.append(vectors)
        expected = [
            POOLS[pooling](torch.cat(all_vectors)[torch.cat(all_keys) == key], 0) for key in keys
        ]
        torch.testing.assert_close(memory.absorb(keys, vectors), torch.stack(expected))


@pytest.mark.parametrize("pooling", POOLS)
def test_outside_training_a_word_pools_with_its_entry_and_its_own_document(pooling):
    memory = WordMemory(3, pooling, 100)
    (old_keys, old), (keys, new) = batches(2)
    memory.absorb(old_keys, old)
    expected = [
        POOLS[pooling](torch.cat([old[old_keys == key], new[(keys == key) & (d == DOCUMENTS)]]), 0)
        for key, d in zip(keys, DOCUMENTS, strict=True)
    ]
    torch.testing.assert_close(memory.pool(keys, new, DOCUMENTS), torch.stack(expected))


@pytest.mark.parametrize("pooling", POOLS)
def test_joined_memories_are_one_that_has_seen_everything(pooling):
    whole, joined, *shares = (WordMemory(3, pooling, 100) for _ in range(4))
    *seen, probe = batches(5)
    for number, batch in enumerate(seen):
        whole.absorb(*batch)
        shares[number % 2].absorb(*batch)
    joined.join([share.state_dict() for share in shares])
    torch.testing.assert_close(joined.pool(*probe, DOCUMENTS), whole.pool(*probe, DOCUMENTS))


def test_reading_writes_nothing():
    memory = WordMemory(3, "mean", 100)
    first, second = batches(2)
    memory.absorb(*first)
    before = memory.state_dict()
    memory.pool(*second, DOCUMENTS)
    torch.testing.assert_close(memory.state_dict(), before)


def test_words_past_the_capacity_pool_only_with_their_batch():
    memory = WordMemory(1, "mean", capacity=1)
    keys = torch.tensor([1, 2])
    memory.absorb(keys, torch.tensor([[2.0], [2.0]]))
    assert memory.absorb(keys, torch.tensor([[4.0], [4.0]])).tolist() == [[3], [4]]
    assert len(memory) == 1


def test_a_memory_of_any_size_loads_into_a_new_one():
    memory, loaded = WordMemory(3, "max", 100), WordMemory(3, "max", 100)
    first, second = batches(2)
    memory.absorb(*first)
    loaded.load_state_dict(memory.state_dict())
    assert torch.equal(loaded.pool(*second, DOCUMENTS), memory.pool(*second, DOCUMENTS))
    with pytest.raises(RuntimeError, match="Missing key"):
        loaded.load_state_dict({})


def test_a_words_key_never_changes():
    # Archives hold these. `printf Lima | b2sum -l 64` gives the digest.
    assert word_key("Lima") == 0x9D215C6A04819D7F >> 1 | 1


@pytest.mark.parametrize("pooling", ["mean", "min", "max"])
def test_kept_contents_outlast_a_restart_and_count_once_when_workers_join(pooling):
    keys, vectors = torch.tensor([1, 3, 1, 5, 3, 7]), torch.arange(12.0).view(6, 2).cos()
    whole, *workers = (WordMemory(2, pooling, 10) for _ in range(3))
    whole.absorb(keys, vectors)
    for worker, share in zip(workers, (slice(2, 4), slice(4, 6)), strict=True):
        worker.absorb(keys[:2], vectors[:2])
        worker.keep_contents()
        worker.absorb(keys, -vectors)
        worker.restart()
        worker.absorb(keys[share], vectors[share])
    workers[0].join([worker.state_dict() for worker in workers])
    torch.testing.assert_close(workers[0].state_dict(), whole.state_dict())
