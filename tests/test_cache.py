"""A container often has no home folder to write to. Here a file stands where the folder would."""

import os

import pytest

from astral_allennlp.cache import cache_folder


@pytest.fixture
def blocked(tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    return tmp_path / "home"


def test_our_cache_moves_to_a_private_temporary_folder(blocked, tmp_path, monkeypatch):
    monkeypatch.delenv("ASTRAL_CACHE")
    monkeypatch.setattr("astral_allennlp.cache.user_cache_path", lambda name: blocked / name)
    assert cache_folder() == tmp_path / f"tmp/astral-{os.getuid()}/astral"
    assert cache_folder().parent.stat().st_mode & 0o777 == 0o700
    blocked.unlink()
    assert cache_folder() == blocked / "astral"


def test_allennlp_finds_a_local_archive(blocked, tmp_path, monkeypatch):
    from allennlp.common import file_utils

    from astral_allennlp.compat.patching import PATCHES

    monkeypatch.setattr(file_utils, "CACHE_DIRECTORY", str(blocked / ".allennlp"))
    for patch in PATCHES[file_utils.__name__]:
        patch(file_utils)
    assert file_utils.cached_path(tmp_path) == str(tmp_path)


def test_a_kernel_runs_where_numba_can_cache_nothing(monkeypatch):
    from numba.core.caching import CacheImpl

    from astral_allennlp.jit import kernel

    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert kernel(lambda number: number + 1)(1) == 2
