import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

from astral_allennlp.errors import AstralError
from tests import ROOT, run_astral

LITE = ROOT / "fixtures/archives/lite.tar.gz"


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def test_sigterm_stops_new_connections_and_finishes_the_request_in_flight():
    astral = Path(sys.executable).with_name("astral")
    command = [astral, "serve", LITE, "--port", "0", "--n-best", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            url = httpx.URL(server.stdout.readline().split()[-1].decode())
            assert url.host == "127.0.0.1"
            body = json.dumps([{"text": "Ana left Lima."}] * 20).encode()
            head = b"POST /predict HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\n"
            with socket.create_connection((url.host, url.port), 60) as connection:
                connection.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body))
                assert b" 100 " in connection.recv(100)  # so the request is in flight
                server.terminate()
                deadline = time.monotonic() + 60
                while is_listening((url.host, url.port)):
                    assert time.monotonic() < deadline
                    time.sleep(0.02)
                connection.sendall(body)
                with connection.makefile("rb") as stream:
                    head, answer = stream.read().split(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200")
            assert [len(record["n_best"]) for record in json.loads(answer)] == [2] * 20
            assert server.wait(60) == 0
            assert server.stderr.read().decode() == f"Loading {LITE}\n"
        finally:
            server.kill()


def serve(*arguments):
    run_astral(["serve", *map(str, arguments)])


def test_a_port_in_use_gets_a_message():
    with (
        socket.create_server(("127.0.0.1", 0)) as other,
        pytest.raises(AstralError, match="--port"),
    ):
        serve(LITE, "--port", other.getsockname()[1])


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(AstralError, match="`serve` extra"):
        serve(LITE, "--port", 0)


@pytest.fixture
def answer(monkeypatch):
    """Runs the command with these options, and gives its answer to one text."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def ask(text, *options):
        answers = []

        def run_one_request(server, sockets):
            with TestClient(server.config.app) as client:
                answers.append(client.post("/predict", json={"text": text}).json())

        monkeypatch.setattr("uvicorn.Server.run", run_one_request)
        serve(LITE, "--port", 0, *options)
        return answers[0]

    return ask


def test_types_thresholds_rules_and_redaction_apply_over_http(answer):
    text = "Amara Lindgren joined Northgate Robotics in Copenhagen. Write to al@example.org"

    def labels(*options):
        return {entity["label"] for entity in answer(text, *options)["entities"]}

    assert labels("--rules", "contacts") >= {"PER", "LOC", "EMAIL"}
    options = "--rules", "contacts", "--types", "PER,LOC,EMAIL", "--threshold", "LOC=1"
    assert labels(*options) == {"PER", "EMAIL"}
    redacted = answer(text, "--rules", "contacts", "--redact", "--number-people")
    assert redacted["text"].startswith("[PER_1]") and redacted["text"].endswith("[EMAIL]")
    assert "Lindgren" not in json.dumps(redacted)


@pytest.mark.parametrize(("line_breaks", "found"), [("join", True), ("split", False)])
def test_line_breaks_decide_whether_a_name_may_span_two_lines(answer, line_breaks, found):
    text = "Amara\nLindgren joined Northgate Robotics in Copenhagen."
    entities = answer(text, "--line-breaks", line_breaks)["entities"]
    assert ("Amara\nLindgren" in [entity["text"] for entity in entities]) is found
