import threading

import numpy as np
import pytest

from astral_allennlp.encoders.cache import FeatureCache, read_rows
from astral_allennlp.errors import AstralError

FEATURES = np.arange(24, dtype=np.float16).reshape(4, 2, 3)


@pytest.fixture
def cache(tmp_path):
    return FeatureCache(tmp_path, b"settings")


def test_reads_back_any_run_of_words(cache):
    path = cache.path(["a", "b", "c", "d"])
    assert not cache.is_whole(path)
    cache.write(path, FEATURES)
    assert cache.is_whole(path)
    assert np.array_equal(read_rows(path, (2, 3), 1, 3), FEATURES[1:3])
    assert list(cache.folder.iterdir()) == [path]


def test_other_words_or_settings_have_another_file(cache, tmp_path):
    other = FeatureCache(tmp_path, b"other")
    assert len({cache.path(["a b"]), cache.path(["a", "b"]), other.path(["a", "b"])}) == 3


def test_every_cut_and_flipped_byte_is_noticed(cache):
    path = cache.path(["a"])
    cache.write(path, FEATURES)
    whole = path.read_bytes()
    for i in range(len(whole)):
        for damaged in (whole[:i], whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :]):
            path.write_bytes(damaged)
            assert not cache.is_whole(path)


def test_a_cache_that_cannot_be_written_names_the_variable(tmp_path):
    (tmp_path / "file").touch()
    cache = FeatureCache(tmp_path / "file", b"")
    assert not cache.is_whole(cache.path(["a"]))
    with pytest.raises(AstralError, match="ASTRAL_CACHE"):
        cache.write(cache.path(["a"]), FEATURES)


def test_two_runs_at_once_compute_each_entry_once(tmp_path):
    cache = FeatureCache(tmp_path, b"")
    paths = [cache.path([str(number)]) for number in range(40)]
    first = cache.claim(paths)
    held, done = next(first), []

    def compute(shard):
        done.extend(shard)
        for path in shard:
            cache.write(path, FEATURES)

    second = threading.Thread(target=lambda: list(map(compute, cache.claim(paths))))
    second.start()
    compute(held)
    list(map(compute, first))
    second.join()
    assert sorted(done) == sorted(paths)
