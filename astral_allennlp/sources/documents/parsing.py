"""The child process that runs the libraries. It takes pickled requests, and answers each."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue

from astral_allennlp.errors import AstralError, import_extra
from astral_allennlp.sources.documents.contents import DocumentContents, UnreadableDocument
from astral_allennlp.sources.documents.kinds import DOCUMENT_KINDS

#: Tags that are never closed make a web page thousands of elements deep.
_RECURSION_LIMIT = 20_000

#: The kind of document, its bytes, and the encoding to assume where it names none.
Request = tuple[str, bytes, str | None]


def parse(name: str, data: bytes, encoding: str | None) -> DocumentContents | AstralError:
    kind = DOCUMENT_KINDS[name]
    try:
        module = f"astral_allennlp.sources.documents.formats.{kind.module}"
        return import_extra(module, "documents").read(data, encoding)
    except AstralError as error:
        return error
    except Exception as error:  # a library may raise anything, and its message may quote the file
        fault = type(error).__name__
        return UnreadableDocument(f"it is damaged, or is not {kind.description} ({fault})")


def serve() -> None:
    requests: SimpleQueue[Request] = SimpleQueue()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the answers

    def receive() -> None:
        """It ends the process when the parent goes, even while a library hangs."""
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=receive, daemon=True).start()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    while True:
        pickle.dump(parse(*requests.get()), answers)
        answers.flush()
