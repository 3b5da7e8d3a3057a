import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from astral_allennlp.corpus.downloads import CORPORA
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.errors import AstralError

CONTENT = b"Ana\tB-person\n"
PINNED = dict(CORPORA)


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """Points every corpus at a folder on a loopback server, and gives that folder."""
    folder = tmp_path / "served"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, corpus in PINNED.items():
        files = dict.fromkeys(corpus.files, hashlib.sha256(CONTENT).hexdigest())
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setitem(CORPORA, name, replace(corpus, address=address, files=files))
        for file in files:
            (folder / file).write_bytes(CONTENT)
    yield folder
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(("name", "licence"), [("WNUT-17", "CC BY 4.0"), ("weibo", "CC BY-SA 3.0")])
def test_a_corpus_arrives_ready_to_train_on_with_its_licence(astral, tmp_path, name, licence):
    assert licence in astral("download", name, "new/data").stdout
    splits = find_splits(tmp_path / "new/data")
    assert [path.read_bytes() for path in (splits.train, splits.dev, splits.test)] == [CONTENT] * 3


def test_files_already_there_are_not_fetched_again(astral, served):
    first = astral("download", "wnut17", "data").stdout
    (served / "wnut17train.conll").unlink()
    assert astral("download", "wnut17", "data").stdout == first


def test_a_wrong_checksum_keeps_nothing(astral, served, tmp_path):
    (served / "wnut17train.conll").write_text("changed")
    with pytest.raises(AstralError, match="wnut17train.conll: its checksum is wrong"):
        astral("download", "wnut17", "data")
    assert list((tmp_path / "data").iterdir()) == []


def test_a_mirror_is_asked_instead_and_its_failure_is_named(astral):
    with pytest.raises(AstralError, match="could not fetch .*/absent/wnut17train.conll: 404"):
        astral("download", "wnut17", "data", "--mirror", CORPORA["wnut17"].address + "/absent/")


def test_a_file_that_the_user_changed_is_never_replaced(astral, tmp_path):
    (tmp_path / "emerging.dev.conll").write_text("corrected")
    with pytest.raises(AstralError, match="differs from the original"):
        astral("download", "wnut17", ".")
    assert (tmp_path / "emerging.dev.conll").read_text() == "corrected"


@pytest.mark.parametrize(
    ("name", "advice"), [("CoNLL-03", "NIST"), ("ontonotes5", "LDC"), ("x", "wnut17 or weibo")]
)
def test_other_names_get_advice(astral, name, advice):
    with pytest.raises(AstralError, match=advice):
        astral("download", name, "data")


def test_the_checksums_are_those_of_the_real_files(shared_data):
    for name, corpus in PINNED.items():
        for file, checksum in corpus.files.items():
            assert hashlib.sha256((shared_data / name / file).read_bytes()).hexdigest() == checksum
