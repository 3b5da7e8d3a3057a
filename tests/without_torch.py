"""Uses a model in each way that should need no torch, and prints the tags that it found.

    python tests/without_torch.py MODEL MODEL_THAT_NEEDS_TORCH RECORDS.jsonl

It also converts an encoder, from an empty cache.
The suite runs it where torch is installed, and `make without-torch` where it is not.
"""

import json
import os
import shutil
import sys
import threading
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import astral_allennlp
from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.cli.main import build_app, run
from astral_allennlp.deploy.server import listener

UNWANTED = ("torch", "allennlp", "transformers", "spacy", "numba", "scipy")
FIXTURES = Path(__file__).parents[1] / "fixtures"
RAW_LABELLED_TEXT = FIXTURES / "formats/doccano.jsonl"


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


def convert_an_encoder(records):
    """Tags with a stored model that has lost its converted encoder, and then exports it."""
    archive = FIXTURES / "archives/transformer.tar.gz"
    expected = [result.tags for result in astral_allennlp.load(archive).pipe(records)]
    with unpacked(archive) as members, TemporaryDirectory() as folder:
        encoder = shutil.move(Path(members, "encoders/0"), folder)
        shutil.rmtree(Path(members, "encoders"))
        config = Path(members, "config.json")
        config.write_text(config.read_text().replace('"tiny-roberta"', json.dumps(encoder)))
        with mock.patch.dict(os.environ, ASTRAL_CACHE=folder):
            astral("export", members, exported := Path(folder, "exported.tar.gz"))
            for model in members, exported:
                assert [each.tags for each in astral_allennlp.load(model).pipe(records)] == expected


def main(model, other, source):
    records = list(map(json.loads, Path(source).read_bytes().splitlines()))
    expected = [result.to_dict() for result in astral_allennlp.load(model).pipe(records)]
    # `onnx` takes a second to import, and is needed only to convert an encoder.
    unwanted = UNWANTED if read_manifest(find_model(model)).encoders else (*UNWANTED, "onnx")
    assert not sys.modules.keys() & unwanted, "loading imported what it does not need"

    sys.modules.update(dict.fromkeys(UNWANTED))  # from here on, importing them fails
    with TemporaryDirectory() as folder:
        exported, tagged = Path(folder, "exported.tar.gz"), Path(folder, "tagged.jsonl")
        astral("info", model)
        astral("export", model, exported)
        astral("tag", source, "--model", exported, "-o", tagged)
        assert list(map(json.loads, tagged.read_bytes().splitlines())) == expected
        astral("tag", source, "--model", model, "--rules", "contacts", "--redact", "--to", "csv")
    convert_an_encoder(records)
    assert ask_the_server(model, records) == expected
    assert "needs torch, which is not installed" in refusal("tag", source, "--model", other)
    assert "needs spacy, which is not installed" in refusal("check", RAW_LABELLED_TEXT)
    return [result["tags"] for result in expected]


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
