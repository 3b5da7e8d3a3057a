"""Downloading and pinning an encoder, from a hub that each test serves on loopback."""

import json
import socket
from dataclasses import replace
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from shutil import copytree, rmtree
from threading import Thread

import pytest
import torch
from huggingface_hub import constants
from transformers import AutoModel

import astral_allennlp
from astral_allennlp.archive.manifest import Encoder, derive_manifest
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.deploy.export import export_model
from astral_allennlp.encoders.hub import find_encoder
from astral_allennlp.encoders.int8.conversion import convert_by_name
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.embedders.documents import open_encoder
from tests import ROOT

NAME, OLD, NEW = "lab/tiny", "a" * 40, "b" * 40
STORED_ARCHIVE = ROOT / "fixtures/archives/astral.tar.gz"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        if failures := self.server.failures.get(self.path.partition("?")[0].rpartition("/")[2]):
            return self.reply(failures.pop(0), {})
        is_listing = self.path.startswith("/api/models/")
        path = self.path.removeprefix("/api/models").partition("?")[0]
        repository, _, rest = path.partition("/revision/" if is_listing else "/resolve/")
        revision, _, name = rest.partition("/")
        commit = self.server.main if revision == "main" else revision
        if repository != f"/{NAME}":
            return self.reply(401, {"X-Error-Code": "RepoNotFound"})
        if commit not in self.server.commits:
            return self.reply(404, {"X-Error-Code": "RevisionNotFound"})
        folder = self.server.commits[commit]
        if is_listing:
            files = [{"rfilename": f.name, "size": f.stat().st_size} for f in folder.iterdir()]
            return self.reply(200, {}, json.dumps({"id": NAME, "siblings": files}).encode())
        content = (folder / name).read_bytes()
        return self.reply(
            200, {"X-Repo-Commit": commit, "ETag": sha1(content).hexdigest()}, content
        )

    do_GET = do_HEAD

    def reply(self, status, headers, content=b""):
        self.send_response(status)
        for header in {**headers, "Content-Length": len(content)}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def point_at(monkeypatch, tmp_path):
    def point(port):
        endpoint = f"http://127.0.0.1:{port}"
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)

    return point


@pytest.fixture
def hub(point_at, tiny_encoder):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.commits, server.main, server.requests = {OLD: tiny_encoder}, OLD, []
        server.failures = {}  # for a file, or for `main`'s list of them, its next statuses
        point_at(server.server_port)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def load(revision=None, name=NAME):
    return Pretrained.load(name, torch.float32, revision)


def test_only_the_first_use_downloads_and_it_gives_the_size(hub, tiny_encoder, capfd, caplog):
    assert load().revision == OLD
    size = (tiny_encoder / "model.safetensors").stat().st_size
    assert caplog.text.count(f"Downloading the encoder {NAME} ({size / 1000:.1f} kB)") == 1

    caplog.clear()
    hub.requests.clear()
    assert load().revision == load(OLD).revision == OLD
    assert (hub.requests, caplog.messages, *capfd.readouterr()) == ([], [], "", "")
    assert load(name=str(tiny_encoder)).revision is None


def test_a_converted_revision_needs_neither_the_hub_nor_its_cache(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("ASTRAL_CACHE", str(tmp_path / "astral"))
    converted = convert_by_name(NAME, OLD, 1, 1)
    rmtree(tmp_path / "hub")
    hub.requests.clear()
    assert (convert_by_name(NAME, OLD, 1, 1), hub.requests) == (converted, [])


def test_a_copy_that_was_fetched_by_revision_serves_a_new_run_offline(hub):
    load(OLD)
    hub.requests.clear()
    assert (load().revision, hub.requests) == (OLD, [])


@pytest.mark.parametrize("lost", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_partial_download_is_completed(hub, tmp_path, lost):
    expected = load().fingerprint
    next(tmp_path.glob(f"hub/*/snapshots/*/{lost}")).unlink()
    assert load().fingerprint == expected


def test_a_checkpoint_in_shards_is_downloaded_whole(hub, tiny_encoder, tmp_path):
    whole = load(name=str(tiny_encoder))
    AutoModel.from_pretrained(tiny_encoder).save_pretrained(tmp_path / "s", max_shard_size="50KB")
    whole.tokenizer.save_pretrained(tmp_path / "s")
    assert len(list(tmp_path.glob("s/*.safetensors"))) > 1
    hub.commits[OLD] = tmp_path / "s"
    assert load().identity == whole.identity


def test_with_no_writable_home_it_is_downloaded_to_a_temporary_folder(hub, tmp_path, monkeypatch):
    (tmp_path / "hub").touch()  # so that not even root can make a folder there
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("HF_XET_CACHE", str(tmp_path / "xet"))
    assert load().revision == OLD
    hub.requests.clear()
    assert (load().revision, hub.requests) == (OLD, [])


def test_with_no_network_it_says_what_to_do_and_does_not_retry(point_at, monkeypatch):
    monkeypatch.setattr("time.sleep", pytest.fail)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        point_at(refusing.getsockname()[1])
        with pytest.raises(AstralError, match="on a connected machine, run `astral export"):
            load()


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("asked_for", ["main", "tokenizer.json", "model.safetensors"])
def test_a_hub_that_is_busy_for_a_moment_is_asked_again(
    hub, tiny_encoder, monkeypatch, asked_for, status
):
    monkeypatch.setattr("time.sleep", lambda _: None)
    hub.failures[asked_for] = [status] * 2
    assert load().fingerprint == load(name=str(tiny_encoder)).fingerprint
    assert not hub.failures[asked_for]


@pytest.mark.parametrize("status", ["403 Forbidden", "429 Too Many Requests", "503 Service"])
@pytest.mark.parametrize("asked_for", ["main", "tokenizer_config.json", "model.safetensors"])
def test_a_lasting_refusal_is_named_and_leaves_no_copy_that_lacks_a_file(
    hub, monkeypatch, asked_for, status
):
    monkeypatch.setattr("time.sleep", lambda _: None)
    hub.failures[asked_for] = [int(status[:3])] * 50
    with pytest.raises(AstralError, match=f"answered {status}"):
        load()
    hub.failures.clear()
    assert (find_encoder(NAME)[0] / "tokenizer_config.json").is_file()


def test_only_one_form_of_the_weights_is_downloaded(hub, tiny_encoder, tmp_path):
    hub.commits[OLD] = folder = copytree(tiny_encoder, tmp_path / "both")
    for other in "pytorch_model.bin", "tf_model.h5", "model.onnx":
        (folder / other).touch()
    snapshot, _ = find_encoder(NAME)
    assert {file.name for file in snapshot.iterdir()} == {f.name for f in tiny_encoder.iterdir()}


def test_a_wrong_name_or_revision_is_not_blamed_on_the_network(hub):
    with pytest.raises(AstralError, match="no such public model"):
        load(name="lab/tinny")
    with pytest.raises(AstralError, match=f"no longer has revision {NEW}"):
        load(NEW)
    hub.requests.clear()
    with pytest.raises(AstralError, match="neither a folder nor"):
        load(name="/no/such/folder")
    assert not hub.requests


def test_an_archive_gets_its_own_revision_after_main_has_moved(hub, build_encoder, tmp_path):
    with unpacked(STORED_ARCHIVE) as unpacked_archive:
        folder = Path(unpacked_archive)
        ((name, _),) = json.loads((folder / "encoders/index.json").read_bytes())["folders"].items()
        hub.commits = {OLD: (folder / "encoders/0").rename(folder / "old"), NEW: build_encoder(1)}
        hub.main = NEW
        (folder / "encoders/index.json").unlink()
        config = folder / "config.json"
        config.write_text(config.read_text().replace(json.dumps(name), json.dumps(NAME)))
        with pytest.raises(AstralError, match="is not the one"):
            astral_allennlp.load(folder)

        manifest = replace(derive_manifest(folder), encoders=(Encoder(NAME, OLD),))
        (folder / "astral.json").write_text(manifest.to_json())
        export_model(folder, tmp_path / "whole.tar.gz")  # which also loads the result
        astral_allennlp.load(folder)
        assert open_encoder(NAME, "auto", str(folder), str(tmp_path)).revision == OLD
        assert open_encoder(NAME, "auto", None, str(tmp_path)).revision == NEW
