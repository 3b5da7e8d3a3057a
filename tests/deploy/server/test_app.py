import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from astral_allennlp.tagging import batching
from astral_allennlp.tagging.backend import ModelUnavailable
from astral_allennlp.tagging.rules import timed_regex

TEXTS = ["Ana left Lima.", "", "Bo stayed. So did Acme Labs.", "It rained in 2019"]


@pytest.fixture
def tagger(list_tagger):
    return list_tagger()


@pytest.fixture
def go():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def held(tagger, go):
    """The tagger, but its network returns nothing until `go` is set."""
    predict = tagger.backend.predict

    def wait_after_predicting(documents, **extras):
        predictions = predict(documents, **extras)
        assert go.wait(60)
        return predictions

    tagger.backend.predict = wait_after_predicting
    return tagger


def queued(client):
    return client.get("/health").json()["queued"]


def connect(client):
    return socket.create_connection((client.base_url.host, client.base_url.port), 60)


def send(client, body, length=None):
    """Starts a request, and gives its open connection."""
    connection = connect(client)
    head = b"POST /predict HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n"
    connection.sendall(head % (length or len(body)) + body)
    return connection


def read_to_the_end(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


def test_a_record_gets_a_record_and_a_list_a_list(serve, tagger):
    client, record = serve(), {"id": 7, "text": TEXTS[0]}
    assert client.post("/predict", json=record).json() == tagger(record).to_dict()
    assert client.post("/predict", json=[record]).json() == [tagger(record).to_dict()]
    assert client.post("/predict", json=[]).json() == []
    assert client.get("/health").json()["labels"] == list(tagger.labels)


def test_any_content_type_a_byte_order_mark_and_half_a_surrogate_pair_are_taken(serve):
    body = '\ufeff{"text": "李 \\ud83d"}'.encode()
    reply = serve().post("/predict", content=body, headers={"Content-Type": "text/plain"})
    assert reply.json()["words"] == ["李", "\ud83d"] and "李" in reply.text


def test_concurrent_clients_each_get_their_own_answer(serve, tagger):
    client = serve()
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda text: client.post("/predict", json={"text": text}), TEXTS * 8)
        answers = [(reply.json()["text"], tuple(reply.json()["tags"])) for reply in replies]
    assert answers == [(text, tagger(text).tags) for text in TEXTS] * 8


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
    with send(serve(), b"", length=999_999) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_full_queue_gets_503_and_those_in_it_are_answered(serve, held, go, until):
    client = serve(held, queue=2)
    with ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(client.post, "/predict", json={"text": text}) for text in "ab"]
        until(lambda: queued(client) == 2)
        refused = client.post("/predict", json={"text": "c"})
        go.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert "queue is full" in refused.json()["error"]
    assert [reply.result().json()["text"] for reply in waiting] == ["a", "b"]
    assert client.post("/predict", json={"text": "c"}).status_code == 200


def test_a_client_that_hangs_up_frees_its_place_and_is_not_tagged(serve, held, go, until):
    client = serve(held)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(client.post, "/predict", json={"text": "first"})
        until(lambda: held.backend.seen)
        with send(client, b'{"text": "gone"}'):
            until(lambda: queued(client) == 2)
        until(lambda: queued(client) == 1)
        go.set()
    client.post("/predict", json={"text": "last"})
    assert held.backend.seen == ["first", "last"]


def test_a_failure_in_the_model_gets_500_in_json(serve, tagger):
    tagger.backend.predict = lambda documents, **extras: 1 / 0
    reply = serve(tagger).post("/predict", json={"text": "a"})
    assert reply.status_code == 500 and "ZeroDivisionError" in reply.json()["error"]


def test_the_openapi_examples_work_and_the_schema_has_the_answers_fields(serve):
    client = serve()
    spec = client.get("/openapi.json").json()
    content = spec["paths"]["/predict"]["post"]["requestBody"]["content"]["application/json"]
    examples = [example["value"] for example in content["examples"].values()]
    assert [client.post("/predict", json=each).status_code for each in examples] == [200] * 3
    answer = client.post("/predict", json={"text": TEXTS[0]}).json()
    schemas = spec["components"]["schemas"]
    assert set(schemas["Prediction"]["required"]) == set(answer)
    assert schemas["Entity"]["required"] == list(answer["entities"][0])
    assert list(schemas["Record"]["properties"]) == ["text", "tokens", "sentences"]


def test_head_works_and_a_wrong_route_gets_an_error_like_any_other(serve):
    client = serve()
    assert [client.head(path).status_code for path in ("/health", "/", "/docs")] == [200] * 3
    for path, status in ("/nothing", 404), ("/static-offline-docs/a.js", 404), ("/predict", 405):
        reply = client.get(path)
        assert reply.status_code == status and "POST /predict" in reply.json()["error"]
    assert reply.headers["Allow"] == "POST"
    redirected = client.post("/predict/", json={"text": "a"}, follow_redirects=True)
    assert redirected.json()["words"] == ["a"]
    assert redirected.history[0].headers["Location"] == "../predict"


def test_a_body_that_stalls_gets_408_and_its_connection_is_closed(serve):
    with send(serve(body_seconds=0.3), b'{"text"', length=100) as connection:
        reply = read_to_the_end(connection)
    assert reply.startswith(b"HTTP/1.1 408") and b"--body-timeout" in reply


@pytest.mark.parametrize("before", [b"", b"GET /health HTTP/1.1\r\nHost: a\r\n\r\n"])
@pytest.mark.parametrize("half", [b"", b"POST /predict HTTP/1.1\r\nHost: a\r\nContent-"])
def test_a_client_that_stalls_before_its_headers_end_is_closed(serve, before, half):
    client = serve(body_seconds=0.3)
    client.server.config.timeout_keep_alive = 600
    with connect(client) as connection:
        connection.sendall(before + half)
        assert read_to_the_end(connection).count(b"HTTP/1.1 200") == bool(before)


def test_a_client_that_never_reads_its_answer_is_closed(serve, until):
    client = serve(body=20_000_000, body_seconds=1)
    connections = client.server.server_state.connections
    with send(client, b'{"text": "a", "padding": "%b"}' % (b"x" * 16_000_000)) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        until(lambda: not connections)


def test_tagging_may_take_longer_than_a_client_has_to_send(serve, held, go):
    threading.Timer(0.6, go.set).start()
    assert serve(held, body_seconds=0.3).post("/predict", json={"text": "a"}).status_code == 200


def test_the_api_docs_describe_an_entity_in_plain_words(serve):
    reply = serve().get("/openapi.json")
    entity = reply.json()["components"]["schemas"]["Entity"]
    assert ">>>" not in reply.text
    assert all(entity["properties"][key]["description"] for key in entity["required"])


def test_stopping_waits_only_so_long_for_a_stalled_upload_or_a_slow_text(serve, held, go, until):
    client = serve(held, shutdown_seconds=0.05)
    with send(client, b"{", length=100) as stalled, send(client, b'{"text": "a"}') as slow:
        until(lambda: held.backend.seen)
        client.server.should_exit = True
        for reply in map(read_to_the_end, (stalled, slow)):
            assert reply.startswith(b"HTTP/1.1 503") and b"the server is stopping" in reply


def test_large_bodies_whose_clients_hang_up_are_counted_while_read_and_then_dropped(
    serve, tagger, go, until
):
    tokenise, started = tagger.tokeniser, []

    def tokenise_slowly(text):
        if text == "large":
            started.append(text)
            assert go.wait(60)
        return tokenise(text)

    tagger.tokeniser = tokenise_slowly
    client = serve(tagger)
    body = b'[{"text": "large"}, {"text": "large"}]'.ljust(95_000)
    connections = [send(client, body) for _ in range(12)]
    until(lambda: started and queued(client) == 12)
    for connection in connections:
        connection.close()
    until(lambda: queued(client) <= 1)
    assert client.post("/predict", json={"text": "small"}).status_code == 200
    assert queued(client) == 1  # the one that a thread is still reading
    go.set()
    until(lambda: queued(client) == 0)
    assert (started, tagger.backend.seen) == (["large"], ["small"])


def test_a_long_text_takes_turns_by_section_and_is_dropped_when_its_client_leaves(
    serve, held, go, until, monkeypatch
):
    monkeypatch.setattr(batching, "CHUNK_WORDS", 2000)
    client, text = serve(held), "Ana met Bo. " * 1500
    with send(client, b'{"text": "%b"}' % text.encode()):
        until(lambda: held.backend.seen)
    until(lambda: queued(client) == 0)
    go.set()
    client.post("/predict", json={"text": "next"})
    assert [len(seen.split()) for seen in held.backend.seen] == [2000, 1]
    assert client.post("/predict", json={"text": text}).json() == held(text).to_dict()


def test_a_regex_that_runs_out_of_time_fails_its_own_request_alone(
    serve, list_tagger, tmp_path, monkeypatch
):
    monkeypatch.setattr(timed_regex, "TIME_LIMIT", 0.1)
    (tmp_path / "rules.csv").write_text("label,pattern,regex\nCODE,(x|xx)+y,true\n")
    client = serve(list_tagger(rules=tmp_path / "rules.csv"))
    bodies = [{"text": "xy"}, {"text": "x" * 80 + " y"}], {"text": "Ana xxy"}
    with ThreadPoolExecutor(2) as pool:
        bad, good = pool.map(lambda body: client.post("/predict", json=body), bodies)
    assert (bad.status_code, bad.json()["index"]) == (422, 1)
    assert "rules.csv:2 took over" in bad.json()["error"]
    assert [entity["label"] for entity in good.json()["entities"]] == ["PER", "CODE"]


def test_a_server_that_does_not_redact_refuses_to_seem_to(serve, list_tagger):
    record = {"text": "Write to ana@example.org.", "redact": True}
    plain = serve()
    for answer in plain.post("/predict", json=record), plain.post("/predict?redact=1", json=[]):
        assert answer.status_code == 422 and "astral serve --redact" in answer.text
    assert plain.post("/predict", json=record | {"redact": False}).status_code == 200
    answer = serve(list_tagger(redact=True)).post("/predict", json=record)
    assert answer.json()["text"] == "Write to [EMAIL]."


def test_a_model_that_did_not_load_is_the_servers_fault(serve, list_tagger):
    tagger = list_tagger()
    tagger.backend.predict = mock.Mock(side_effect=ModelUnavailable("multi did not load"))
    answer = serve(tagger).post("/predict", json={"text": "Ana left."})
    assert (answer.status_code, answer.json()) == (503, {"error": "multi did not load"})
    assert "Retry-After" in answer.headers
