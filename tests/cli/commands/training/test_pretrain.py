import gzip
import random

import numpy as np
import pytest

from astral_allennlp.core.he_sun.unit_file import read_vectors
from astral_allennlp.errors import AstralError
from astral_allennlp.text.chinese import PRETRAINED_UNITS
from tests import run_astral

POSTS = "我来到北京\n" * 5 + "你好\n"


@pytest.fixture
def pretrain(tmp_path):
    def run(content, *options, name="posts.txt", out="vectors"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = ["pretrain", str(tmp_path / name), str(tmp_path / out), "--dim", "8", *options]
        run.result = run_astral(arguments)
        return {kind: read_vectors(tmp_path / out, kind) for kind in PRETRAINED_UNITS}

    return run


def test_units_that_occur_often_enough_get_vectors(pretrain, tmp_path, monkeypatch):
    monkeypatch.setattr("astral_allennlp.messages._LINE_INTERVAL", 0)
    tables = pretrain(POSTS)
    assert set(tables["positional"].units) == {"我S", "来B", "到E", "北B", "京E"}
    assert set(tables["characters"].units) == set("我来到北京")
    assert set(tables["bigrams"].units) == {"我来", "来到", "到北", "北京", "京<>"}
    assert tables["bigrams"].rows.shape == (5, 8)
    assert "5 positional, 5 characters, 5 bigrams" in pretrain.result.stdout
    assert "segmenting" in pretrain.result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["posts.txt", "vectors"]


def test_characters_in_like_contexts_get_like_vectors(pretrain):
    rng, topics = (
        random.Random(0),
        [[chr(0x4E00 + 100 * t + i) for i in range(100)] for t in (0, 1)],
    )
    text = "\n".join("".join(rng.choices(rng.choice(topics), k=20)) for _ in range(600))
    vectors = pretrain(text, "--epochs", "15")["characters"]
    rows = vectors.rows.astype(float)
    distances = np.linalg.norm(rows[:, None] - rows, axis=2) + 1e9 * np.eye(len(rows))
    topic = np.array([unit in topics[0] for unit in vectors.units])
    assert (topic[distances.argmin(1)] == topic).mean() > 0.95


@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        (gzip.compress(POSTS.encode()), "posts.txt.GZ", []),
        ("\ufeff" + POSTS.replace("\n", "\r\n\r\n").rstrip(), "posts.txt", []),
        (POSTS.replace("到", "到 \u3000"), "posts.txt", []),
        (POSTS.encode("gb18030"), "posts.txt", ["--encoding", "gb18030"]),
        (POSTS.encode("utf-16"), "posts.txt", ["--encoding", "utf-16"]),
    ],
    ids=["gzip", "windows", "spaced", "gb18030", "utf-16"],
)
def test_however_the_text_was_saved_the_vectors_are_the_same(pretrain, content, name, options):
    clean, other = pretrain(POSTS), pretrain(content, *options, name=name, out="other")
    for kind in PRETRAINED_UNITS:
        assert other[kind].units == clean[kind].units
        assert (other[kind].rows == clean[kind].rows).all()


def test_a_file_is_replaced_only_by_force(pretrain, tmp_path):
    (tmp_path / "vectors").write_text("mine")
    with pytest.raises(AstralError, match="exists.*--force"):
        pretrain(POSTS)
    assert (tmp_path / "vectors").read_text() == "mine"
    assert pretrain(POSTS, "--force")["characters"].units


def test_the_end_of_a_very_long_line_is_read(pretrain):
    tables = pretrain("你好，" * 4000 + "北京" * 5, "--epochs", "1")
    assert "北京" in tables["bigrams"].units


def test_only_the_commonest_units_are_kept(pretrain):
    assert pretrain(POSTS + "啊\n" * 9, "--max-units", "1")["characters"].units == ["啊"]


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        (POSTS.encode() + "北京".encode("gbk"), "posts.txt", [], r"posts.txt:7: .*--encoding"),
        (POSTS, "posts.txt", ["--encoding", "klingon"], "no text encoding 'klingon'"),
        (gzip.compress(POSTS.encode())[:-9], "posts.gz", [], "damaged"),
        ("", "posts.txt", [], "too short"),
        ("你好\n", "posts.txt", [], "too short"),
    ],
    ids=["gbk", "encoding", "cut", "empty", "short"],
)
def test_bad_text_gets_a_message_and_leaves_nothing(
    pretrain, tmp_path, content, name, options, message
):
    with pytest.raises(AstralError, match=message):
        pretrain(content, *options, name=name)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_input_is_never_overwritten(pretrain, tmp_path):
    with pytest.raises(AstralError, match="an input"):
        pretrain(POSTS, out="posts.txt")
    assert (tmp_path / "posts.txt").read_text(encoding="utf-8") == POSTS


def test_a_file_that_is_not_our_vectors_is_refused(tmp_path):
    (tmp_path / "word2vec.txt").write_text("1 2\na 0.1 0.2\n")
    np.savez(tmp_path / "newer.npz", version=2)
    np.savez(tmp_path / "pickled.npz", version=np.array([{}]))
    messages = {"word2vec.txt": "not written by", "pickled.npz": "not written by"}
    for name, message in {**messages, "newer.npz": "Upgrade", "gone": "no such file"}.items():
        with pytest.raises(AstralError, match=message):
            read_vectors(tmp_path / name, "bigrams")
