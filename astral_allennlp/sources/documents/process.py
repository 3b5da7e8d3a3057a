"""Parses documents in a child process, so that a crash, a hang or a bomb fails one file alone.

The child starts at the first document and serves all that follow. It is not made with
`multiprocessing`, which would run the user's script a second time.
"""

import atexit
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE, Popen

from astral_allennlp.errors import AstralError, import_extra
from astral_allennlp.files import max_unpacked_size
from astral_allennlp.sources.documents.contents import DocumentContents, UnreadableDocument
from astral_allennlp.sources.documents.parsing import Request

#: A document has this many seconds, and more for each megabyte.
TIME_LIMIT, _SECONDS_PER_MEGABYTE = 30, 10
#: In bytes. A document may take the first, and what it may expand to, but never over the second.
_BASE_MEMORY, _MAX_MEMORY = 500_000_000, 4_000_000_000
_SECONDS_BETWEEN_CHECKS = 0.05
_PROGRAM = "from astral_allennlp.sources.documents.parsing import serve; serve()"


def parse_in_child(kind: str, data: bytes, encoding: str | None) -> DocumentContents:
    return _child_of(os.getpid()).parse((kind, data, encoding))


class ParsingProcess:
    def __init__(self) -> None:
        self._psutil = import_extra("psutil", "documents")
        self._lock = threading.Lock()
        self._child: Popen[bytes] | None = None

    def parse(self, request: Request) -> DocumentContents:
        with self._lock:
            if self._child is None or self._child.poll() is not None:
                self.stop()
                self._child = _start()
            try:
                answer = self._watch(self._child, request)
            except BaseException:
                self.stop()
                raise
        if isinstance(answer, AstralError):
            raise answer
        return answer

    def stop(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            with suppress(OSError), child:  # closes its pipes, and waits for it
                pass

    def _watch(self, child: Popen[bytes], request: Request) -> DocumentContents | AstralError:
        """Waits for the answer, and raises if the child passes a limit first."""
        size = len(request[1])
        seconds = TIME_LIMIT + _SECONDS_PER_MEGABYTE * size / 1e6
        memory = min(_BASE_MEMORY + max_unpacked_size(size), _MAX_MEMORY)
        deadline, memory_before = time.monotonic() + seconds, self._memory(child)
        answers: SimpleQueue[DocumentContents | AstralError | None] = SimpleQueue()
        threading.Thread(target=lambda: answers.put(_ask(child, request)), daemon=True).start()
        while time.monotonic() < deadline:
            with suppress(Empty):
                if answer := answers.get(timeout=_SECONDS_BETWEEN_CHECKS):
                    return answer
                raise UnreadableDocument("the library that reads it crashed; it may be damaged")
            if self._memory(child) - memory_before > memory:
                limit = f"{memory / 1e6:,.0f} MB of memory, which is the limit for its size"
                raise UnreadableDocument(f"it expands to over {limit}")
        limit = f"{seconds:,.0f} seconds, which is the limit for its size"
        raise UnreadableDocument(f"reading it took over {limit}; it may be damaged")

    def _memory(self, child: Popen[bytes]) -> int:
        with suppress(self._psutil.Error):
            return self._psutil.Process(child.pid).memory_info().rss
        return 0


@cache
def _child_of(parent_id: int) -> ParsingProcess:
    """A process that was forked from this one gets a child of its own."""
    process = ParsingProcess()
    atexit.register(process.stop)
    return process


def _start() -> Popen[bytes]:
    # -P: the current folder may be the pile of documents, and nothing in it is to be imported.
    command = [sys.executable, "-P", "-c", _PROGRAM]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)


def _ask(child: Popen[bytes], request: Request) -> DocumentContents | AstralError | None:
    """None if the child died."""
    assert child.stdin and child.stdout
    try:
        pickle.dump(request, child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        return None
