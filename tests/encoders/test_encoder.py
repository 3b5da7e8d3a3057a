import shutil
from itertools import product

import numpy as np
import pytest
import torch

from astral_allennlp.encoders.encoder import DocumentEncoder
from astral_allennlp.encoders.precision import choose_dtype
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.encoders.spelling import restore_spacing
from astral_allennlp.encoders.windows import cover
from astral_allennlp.errors import AstralError

WORDS = ["Zofia", "Kowalczykówna", "left", "<s>", "Lima", "."]


@pytest.fixture(scope="module")
def pretrained(tiny_encoder):
    return Pretrained.load(str(tiny_encoder), torch.float32)


def encode(pretrained, *documents, bands=3):
    return list(
        map(torch.from_numpy, DocumentEncoder(pretrained, 512, 16, bands).encode(documents))
    )


def test_windows_keep_every_piece_once_and_with_context():
    for length, size, overlap in product(range(60), (5, 8, 13), (0, 1, 4)):
        windows = cover(length, size, overlap)
        assert [piece for window in windows for piece in window.kept] == list(range(length))
        for window in windows:
            assert window.end - window.start <= size
            assert window.start == 0 or window.kept.start - window.start >= overlap // 2
            assert window.end == length or window.end - window.kept.stop >= overlap // 2


def test_a_word_is_the_mean_of_its_normalised_pieces(pretrained):
    tokenizer = pretrained.tokenizer
    pieces = [
        tokenizer(f" {word}", add_special_tokens=False, split_special_tokens=True)["input_ids"]
        for word in WORDS
    ]
    ids = torch.tensor([[0, *(piece for word in pieces for piece in word), 2]])
    assert 0 not in ids[0, 1:]  # the word `<s>` is only text
    layers = torch.cat(pretrained.network(ids, output_hidden_states=True).hidden_states[1:])
    layers = (layers - layers.mean(2, keepdim=True)) / layers.std(2, correction=0, keepdim=True)
    expected = torch.stack([w.mean(1) for w in layers[:, 1:-1].split(list(map(len, pieces)), 1)])
    close = {"atol": 3e-3, "rtol": 0}  # float16 storage
    torch.testing.assert_close(encode(pretrained, WORDS)[0].float(), expected, **close)
    torch.testing.assert_close(
        encode(pretrained, WORDS, bands=1)[0].float(), expected.mean(1, keepdim=True), **close
    )


def test_a_document_longer_than_the_encoders_limit_is_encoded_whole(pretrained):
    done = []
    words = ["left", "x" * 500, *WORDS * 40]
    (features,) = DocumentEncoder(pretrained, 512, 16, 3).encode([words], done.append)
    assert features.shape == (len(words), 3, 32)
    assert features.any((1, 2)).all()
    assert sum(done) == pytest.approx(len(words))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_neighbours_in_a_batch_change_nothing(tiny_encoder, dtype):
    pretrained = Pretrained.load(str(tiny_encoder), dtype)
    together = encode(pretrained, WORDS * 9, WORDS, WORDS[::-1], ["a"])
    torch.testing.assert_close(together[1], encode(pretrained, WORDS)[0], atol=2e-3, rtol=0)


def test_bfloat16_stays_close_to_float32(tiny_encoder, pretrained):
    narrow = Pretrained.load(str(tiny_encoder), torch.bfloat16)
    torch.testing.assert_close(encode(narrow, WORDS), encode(pretrained, WORDS), atol=0.1, rtol=0)
    assert narrow.identity == pretrained.identity


def test_a_cpu_without_bfloat16_gets_float32(monkeypatch):
    cpu = torch.device("cpu")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    assert choose_dtype("auto", cpu) == torch.float32
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    assert choose_dtype("auto", cpu) == torch.bfloat16


def test_fingerprints_tell_encoders_apart_but_not_two_loads(
    pretrained, tiny_encoder, build_encoder
):
    assert Pretrained.load(str(tiny_encoder), torch.float32).fingerprint == pretrained.fingerprint
    other = Pretrained.load(str(build_encoder(seed=1)), torch.float32)
    assert other.fingerprint != pretrained.fingerprint
    assert other.identity != pretrained.identity


def test_the_fingerprint_follows_the_config_and_not_the_folder(pretrained, tiny_encoder, tmp_path):
    config = shutil.copytree(tiny_encoder, tmp_path / "copy") / "config.json"
    assert Pretrained.load(str(config.parent), torch.float32).fingerprint == pretrained.fingerprint
    config.write_text(config.read_text().replace('"gelu"', '"relu"'))
    assert Pretrained.load(str(config.parent), torch.float32).fingerprint != pretrained.fingerprint


def test_an_encoder_that_was_cut_short_is_named(tiny_encoder, tmp_path):
    weights = shutil.copytree(tiny_encoder, tmp_path / "copy") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(AstralError, match="could not be loaded"):
        Pretrained.load(str(weights.parent), torch.float32)


def test_a_folder_with_no_encoder_is_named(tmp_path):
    with pytest.raises(AstralError, match=f"The encoder '{tmp_path}' could not be loaded"):
        Pretrained.load(str(tmp_path), torch.float32)


@pytest.mark.parametrize("word", ["9f3a" * 7500, "\N{SNOWMAN}" * 50], ids=["hex", "bytes"])
def test_an_enormous_word_is_read_only_as_far_as_the_cap(pretrained, word):
    encoder = DocumentEncoder(pretrained, 512, 16, 3)
    counts = np.bincount(encoder.split(["Ana", word, "Lima"]).owners)
    assert 125 <= counts[1] <= 128
    assert counts[2] == len(encoder.split(["Lima"]).ids)
    url = "https://example.org/" + "path/" * 10
    assert encoder.respell([url, "<s>"]) == [url, "<s>"]


def test_attached_words_are_read_as_one_and_share_its_pieces(pretrained):
    text = [["The", "t", "he", "Lima"]]
    marked = restore_spacing(text[0], text, [[(0, 3), (4, 5), (5, 7), (8, 12)]])
    assert len(pretrained.tokenizer.tokenize(" the")) == 1
    parted, whole = encode(pretrained, marked, ["The", "the", "Lima"])
    assert torch.equal(parted, whole[[0, 1, 1, 2]])
    assert not torch.equal(parted, encode(pretrained, text[0])[0])
