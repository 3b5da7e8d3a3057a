import threading
import time
from contextlib import ExitStack

import httpx
import pytest

from astral_allennlp.deploy.server.listener import build_server, listen, url_of
from astral_allennlp.deploy.server.service import Limits, Service
from astral_allennlp.tagging.backend import Prediction
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Span
from astral_allennlp.text.tokeniser import Tokeniser
from tests import ROOT

SAMPLE = ROOT / "fixtures" / "sample"
NAMES = {
    ("Ana",): ("PER", 0.9),
    ("Bo",): ("PER", 0.6),
    ("דוד", "כהן"): ("PER", 0.9),
    ("Acme", "Labs"): ("ORG", 0.9),
    ("2019",): ("DATE", 0.9),
    **dict.fromkeys([("Lima",), ("חיפה",), ("حيفا",)], ("LOC", 0.7)),
}


class ListBackend:
    """Stands in for a network: it finds NAMES, and notes each text that it is given."""

    labels = ("DATE", "LOC", "ORG", "PER")

    def __init__(self):
        self.tokeniser, self.is_nested = Tokeniser(), False
        self.seen = []

    def predict(self, documents, *, probabilities=False, n_best=0):
        self.seen += [" ".join(document.words) for document in documents]
        sentences = [sentence for document in documents for sentence in document.sentences]
        return [self._predict(sentence.words) for sentence in sentences]

    def _predict(self, words):
        spans = [
            Span(start, start + length, *NAMES[name])
            for start in range(len(words))
            for length in (1, 2)
            if len(name := words[start : start + length]) == length and name in NAMES
        ]
        probabilities = [{"O": 1.0}] * len(words)
        for span in spans:
            for position in range(span.start, span.end):
                probabilities[position] = {"O": 1 - span.score, span.label: span.score}
        return Prediction(tuple(spans), tuple(probabilities))


@pytest.fixture(scope="session")
def list_tagger():
    """Makes a real `Tagger` over a `ListBackend`, from the options that `load` takes."""
    return lambda **options: Tagger(ListBackend(), TaggingOptions.from_keywords(**options))


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.005)

    return wait


@pytest.fixture
def serve(list_tagger):
    """Starts a real uvicorn on loopback, in a thread, and gives a client of it."""
    with ExitStack() as stack:

        def start(tagger=None, body=100_000, queue=100, body_seconds=60, shutdown_seconds=60):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            limits = Limits(body, queue, body_seconds, shutdown_seconds)
            server = build_server(Service(tagger or list_tagger(), limits))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            client = httpx.Client(base_url=url_of(listener), timeout=60, trust_env=False)
            client.server = server
            return stack.enter_context(client)

        yield start
