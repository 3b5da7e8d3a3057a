import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write, refuse_to_overwrite

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs links, FIFOs and modes")


def write(path, content="new"):
    with atomic_write(path) as temporary:
        temporary.write_text(content)


@posix_only
def test_a_link_is_written_through_and_the_mode_is_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write(link)
    assert link.is_symlink() and real.read_text() == "new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@posix_only
def test_a_fifo_is_written_through(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(fifo.read_text)
        write(fifo)
    assert read.result() == "new" and fifo.is_fifo()


def test_a_failure_keeps_the_earlier_file_and_names_it(tmp_path):
    write(path := tmp_path / "out", "old")
    with pytest.raises(OSError) as raised, atomic_write(path) as temporary:
        temporary.write_text("half")
        raise OSError(28, "No space left on device")
    assert raised.value.filename == str(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@posix_only
def test_an_input_is_protected_under_any_name(tmp_path):
    write(source := tmp_path / "in" / "a")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for name in "soft", "hard", "in", "in/../in/a":
        with pytest.raises(AstralError, match="would overwrite"):
            refuse_to_overwrite(tmp_path / name, [source])
    refuse_to_overwrite(tmp_path / "in" / "b", [source, None, tmp_path / "missing"])
