import os
import subprocess
import sys
import time
import zlib
from pathlib import Path

import psutil
import pytest

from astral_allennlp.sources.documents import process
from tests import ROOT
from tests.sources.documents.samples import error_of, pdf, raw_pdf, text_of

#: A child whose library for web pages runs each page as Python.
OBEDIENT = (
    "import os, time; from astral_allennlp.sources.documents.formats import web_page; "
    "web_page.read = lambda data, _: web_page.DocumentContents(str(eval(data))); "
)


@pytest.fixture
def start_child_with(monkeypatch):
    def start(prelude):
        monkeypatch.setattr(process, "_PROGRAM", prelude + process._PROGRAM)
        process._child_of(os.getpid()).stop()

    yield start
    process._child_of(os.getpid()).stop()


def test_a_crash_or_a_hang_fails_one_file_and_one_child_reads_the_rest(
    start_child_with, monkeypatch
):
    start_child_with(OBEDIENT)
    assert "crashed" in error_of("a.html", "os.kill(os.getpid(), 9)")
    child = text_of("a.html", "print('noise', flush=True) or os.getpid()")
    assert text_of("b.html", "os.getpid()") == child != str(os.getpid())
    with monkeypatch.context() as patch:
        patch.setattr(process, "TIME_LIMIT", 0.1)
        assert "took over" in error_of("a.html", "time.sleep(600)")
    assert not psutil.pid_exists(int(child))
    assert text_of("a.html", "6 * 7") == "42"


def test_a_pdf_that_expands_in_memory_is_stopped(monkeypatch):
    monkeypatch.setattr(process, "_BASE_MEMORY", 0)
    stream = zlib.compress(zlib.compress(b" " * 150_000_000, 1))
    bomb = raw_pdf(stream, "/FlateDecode" * 2)  # the outer layer alone is within the limit
    assert "MB of memory" in error_of("a.pdf", bomb)


def test_a_missing_library_names_the_extra(start_child_with):
    start_child_with("import sys; sys.modules['pypdfium2'] = None; ")
    assert 'pip install ".[documents]"' in error_of("a.pdf", pdf(["Ana"]))


def test_no_code_is_imported_from_the_current_folder(start_child_with):
    Path("selectolax.py").write_text("open('was-run', 'w')")
    start_child_with("")
    assert text_of("a.html", "<p>Ana") == "Ana" and not Path("was-run").exists()


def test_a_script_runs_once_and_its_hanging_child_ends_with_it():
    Path("script.py").write_text(
        "import os, threading\n"
        "from astral_allennlp.sources.documents import process\n"
        f"process._PROGRAM = {OBEDIENT!r} + process._PROGRAM\n"
        "print(process.parse_in_child('html', b'os.getpid()', None).text, flush=True)\n"
        "threading.Timer(0.1, os._exit, [0]).start()\n"
        "process.parse_in_child('html', b'time.sleep(60)', None)\n"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    child = int(subprocess.check_output([sys.executable, "script.py"], env=environment))
    for _ in range(300):
        try:
            if psutil.Process(child).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.1)
    pytest.fail("the child is still running")
