"""Past a limit, the real command refuses within a cap on its memory and its CPU time."""

import gzip
import resource
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (900 << 20, 900 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def write_huge(path):
    with path.open("wb") as sparse:
        sparse.truncate(2 << 30)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (write_huge, "over 1 GiB"),
        (lambda path: path.write_bytes(gzip.compress(b"a O\n" * 2**18) * 2000), "expands over"),
        (lambda path: path.write_text("a O\n" + "b" * 10**7 + " O\n"), "100,000"),
        (lambda path: path.write_text('{"tokens": ' + "[" * 10**6), "nested too deeply"),
    ],
    ids=["size", "expansion", "line", "nesting"],
)
def test_a_file_past_a_limit_is_refused_cheaply(tmp_path, write, cause):
    write(path := tmp_path / "corpus")
    command = Path(sys.executable).with_name("astral"), "check", path
    done = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
