import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest


@pytest.fixture
def held(tagger):
    """The tagger, but it tags nothing until `go` is set, and notes what it is given."""
    go, seen = threading.Event(), []

    def tag(documents):
        seen.extend(document.text for document in documents)
        assert go.wait(60)
        return tagger.tag(documents)

    yield SimpleNamespace(
        tag=tag, go=go, seen=seen, tokeniser=tagger.tokeniser, labels=tagger.labels
    )
    go.set()


def queued(client):
    return client.get("/health").json()["queued"]


def connect(client):
    return socket.create_connection((client.base_url.host, client.base_url.port), 60)


def test_a_record_gets_a_record_and_a_list_a_list(serve, tagger, texts):
    client, record = serve(), {"id": 7, "text": texts[0]}
    assert client.post("/predict", json=record).json() == tagger(record).to_dict()
    assert client.post("/predict", json=[record]).json() == [tagger(record).to_dict()]
    assert client.post("/predict", json=[]).json() == []
    assert client.get("/health").json()["labels"] == list(tagger.labels)


def test_any_content_type_a_byte_order_mark_and_half_a_surrogate_pair_are_taken(serve):
    body = '\ufeff{"text": "李 \\ud83d"}'.encode()
    reply = serve().post("/predict", content=body, headers={"Content-Type": "text/plain"})
    assert reply.json()["words"] == ["李", "\ud83d"] and "李" in reply.text


def test_concurrent_clients_each_get_their_own_answer(serve, tagger, texts):
    client = serve()
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda text: client.post("/predict", json={"text": text}), texts * 8)
        answers = [(reply.json()["text"], tuple(reply.json()["tags"])) for reply in replies]
    assert answers == [(text, tagger(text).tags) for text in texts] * 8


def test_a_bad_request_gets_its_cause_and_the_server_goes_on(serve):
    client = serve()
    for body, status, cause in [
        (b"", 400, "not one JSON record"),
        (b"Ana left Lima.", 400, "not one JSON record"),
        (b'{"text": "a"}\n{"text": "b"}', 400, "line 2"),
        ('{"text": "Bogotá"}'.encode("latin-1"), 400, "not UTF-8"),
        (b"[" * 90_000, 400, "nested too deeply"),
        (b'"Ana"', 422, "must be a JSON object"),
        (b'{"txt": "Ana"}', 422, "its keys are ['txt']"),
        (b'{"text": null}', 422, '"text" must be a string'),
        (b'{"tokens": "a b"}', 422, '"tokens" must be a list'),
    ]:
        reply = client.post("/predict", content=body)
        assert reply.status_code == status and cause in reply.json()["error"]
    assert client.post("/predict", json=[{"text": "a"}, {}]).json()["index"] == 1
    assert client.post("/predict", json={"text": "a"}).status_code == 200
    assert queued(client) == 0


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body[:60], body[60:]])])
def test_a_body_one_byte_over_the_limit_gets_413_whole_or_chunked(serve, wrap):
    client, body = serve(body=100), b'{"text": "Ana"}'.ljust(100)
    assert client.post("/predict", content=wrap(body)).status_code == 200
    reply = client.post("/predict", content=wrap(body + b" "))
    assert reply.status_code == 413 and "100 bytes" in reply.json()["error"]


def test_a_body_declared_too_large_is_refused_before_it_is_sent(serve):
    with connect(serve()) as connection:
        connection.sendall(b"POST /predict HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_full_queue_gets_503_and_those_in_it_are_answered(serve, held, until):
    client = serve(held, queue=2)
    with ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(client.post, "/predict", json={"text": text}) for text in "ab"]
        until(lambda: queued(client) == 2)
        refused = client.post("/predict", json={"text": "c"})
        held.go.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert "queue is full" in refused.json()["error"]
    assert [reply.result().json()["text"] for reply in waiting] == ["a", "b"]
    assert client.post("/predict", json={"text": "c"}).status_code == 200


def test_a_client_that_hangs_up_frees_its_place_and_is_not_tagged(serve, held, until):
    client = serve(held)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(client.post, "/predict", json={"text": "first"})
        until(lambda: held.seen)
        with connect(client) as connection:
            head = b"POST /predict HTTP/1.1\r\nHost: a\r\nContent-Length: 16\r\n\r\n"
            connection.sendall(head + b'{"text": "gone"}')
            until(lambda: queued(client) == 2)
        until(lambda: queued(client) == 1)
        held.go.set()
    client.post("/predict", json={"text": "last"})
    assert held.seen == ["first", "last"]


def test_a_failure_in_the_model_gets_500_in_json(serve, held):
    held.tag = lambda documents: 1 / 0
    reply = serve(held).post("/predict", json={"text": "a"})
    assert reply.status_code == 500 and "ZeroDivisionError" in reply.json()["error"]


def test_the_openapi_examples_work_and_the_schema_has_the_answers_fields(serve, texts):
    client = serve()
    spec = client.get("/openapi.json").json()
    content = spec["paths"]["/predict"]["post"]["requestBody"]["content"]["application/json"]
    examples = [example["value"] for example in content["examples"].values()]
    assert [client.post("/predict", json=each).status_code for each in examples] == [200] * 3
    answer = client.post("/predict", json={"text": texts[0]}).json()
    schemas = spec["components"]["schemas"]
    assert schemas["Prediction"]["required"] == list(answer)
    assert schemas["Entity"]["required"] == list(answer["entities"][0])
