import json
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

import astral_allennlp
from astral_allennlp.deploy.server.listener import build_server, listen, url_of
from astral_allennlp.deploy.server.service import Limits, Service

SAMPLE = Path(__file__).parents[2] / "fixtures" / "sample"


@pytest.fixture(scope="session")
def texts():
    lines = (SAMPLE / "unlabelled.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["text"] for line in lines]


@pytest.fixture(scope="session")
def tagger(tiny_archive):
    return astral_allennlp.load(tiny_archive)


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.005)

    return wait


@pytest.fixture
def serve(tagger):
    """Starts a real uvicorn on loopback, in a thread, and gives a client of it."""
    with ExitStack() as stack:

        def start(tagger=tagger, body=100_000, queue=100):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            server = build_server(Service(tagger, Limits(body, queue)))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            client = httpx.Client(base_url=url_of(listener), timeout=60, trust_env=False)
            return stack.enter_context(client)

        yield start
