"""Uses a student in each way that should need no torch, and prints the tags that it found.

    python tests/without_torch.py STUDENT MODEL_THAT_NEEDS_TORCH RECORDS.jsonl

The suite runs it where torch is installed, and `make without-torch` where it is not.
"""

import json
import sys
import threading
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import astral_allennlp
from astral_allennlp.cli.main import build_app, run
from astral_allennlp.deploy.server import listener

UNWANTED = ("torch", "allennlp", "transformers", "spacy", "numba", "onnx", "scipy")
RAW_LABELLED_TEXT = Path(__file__).parents[1] / "fixtures/formats/doccano.jsonl"


def astral(*arguments):
    build_app()(list(map(str, arguments)), standalone_mode=False)


def refusal(*arguments):
    sys.argv[1:] = map(str, arguments)
    try:
        run()
    except SystemExit as exit:
        return str(exit.code)


def ask_the_server(model, records):
    """Runs `astral serve` in this process, until a client in another thread has had its answers."""
    answers, build_server = [], listener.build_server

    def ask(server, address):
        try:
            for record in records:
                connection = HTTPConnection(*address, timeout=60)
                connection.request("POST", "/predict", json.dumps(record))
                answers.append(json.load(connection.getresponse()))
        finally:
            server.should_exit = True

    def build_with_a_client(*arguments):
        server = build_server(*arguments)
        serve = server.run

        def run_with_a_client(sockets):
            threading.Thread(target=ask, args=(server, sockets[0].getsockname())).start()
            serve(sockets)

        server.run = run_with_a_client
        return server

    listener.build_server = build_with_a_client
    astral("serve", model, "--port", 0)
    return answers


def main(student, other, source):
    records = list(map(json.loads, Path(source).read_bytes().splitlines()))
    expected = [result.to_dict() for result in astral_allennlp.load(student).pipe(records)]
    assert not sys.modules.keys() & UNWANTED, "loading imported what it does not need"

    sys.modules.update(dict.fromkeys(UNWANTED))  # from here on, importing them fails
    with TemporaryDirectory() as folder:
        exported, tagged = Path(folder, "exported.tar.gz"), Path(folder, "tagged.jsonl")
        astral("info", student)
        astral("export", student, exported)
        astral("tag", source, "--model", exported, "-o", tagged)
        assert list(map(json.loads, tagged.read_bytes().splitlines())) == expected
        astral("tag", source, "--model", student, "--rules", "contacts", "--redact", "--to", "csv")
    assert ask_the_server(student, records) == expected
    assert "needs torch, which is not installed" in refusal("tag", source, "--model", other)
    assert "needs spacy, which is not installed" in refusal("check", RAW_LABELLED_TEXT)
    return [result["tags"] for result in expected]


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
