"""The oracle is the same encoder in float32, as transformers loads it."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForMaskedLM

from astral_allennlp.encoders.encoder import DocumentEncoder
from astral_allennlp.encoders.int8 import conversion
from astral_allennlp.encoders.int8.conversion import convert_by_name
from astral_allennlp.encoders.int8.encoder import Int8Encoder
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.encoders.tuning import LowerLayers
from astral_allennlp.errors import AstralError
from astral_allennlp.graphs import running
from tests import run_astral

WORDS = ["Zofia", "Kowalczykówna", "left", "<s>", "Lima", "on", "Monday", "."] * 12


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASTRAL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "encoder")


def exact(folder, layers=None, bands=2):
    return DocumentEncoder(Pretrained.load(str(folder), torch.float32, layers=layers), 48, 8, bands)


def features(encoder, words=WORDS):
    return next(encoder.encode([words])).astype(np.float32)


def error(rounded, encoder):
    """As a share of how much the exact features vary from word to word."""
    expected = features(encoder)
    return np.linalg.norm(features(rounded) - expected) / np.linalg.norm(
        expected - expected.mean(0)
    )


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [("bert", torch.float32), ("roberta", torch.bfloat16), ("xlm-roberta", torch.float16)],
)
def test_each_architecture_is_near_float32_despite_an_outlying_channel(folder, kind, dtype):
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        kind, vocab_size=3000, num_hidden_layers=3, initializer_range=0.1, **sizes
    )
    torch.manual_seed(0)
    network = AutoModelForMaskedLM.from_config(config)  # its weights' names have a prefix
    for name, weight in network.named_parameters():
        if name.endswith("bias"):
            weight.data.normal_(std=0.1)
    embeddings, first = network.base_model.embeddings, network.base_model.encoder.layer[0]
    embeddings.LayerNorm.bias.data[7] = 30
    first.attention.output.dense.bias.data[7] = -30
    network.to(dtype).save_pretrained(folder)
    encoder = exact(folder)
    assert 0 < error(encoder.int8_from_files, encoder) < 0.03


def test_layers_past_those_in_use_are_never_read(folder):
    expected = features(exact(folder, bands=3))[:, :2]
    weights = load_file(folder / "model.safetensors")
    # Early checkpoints also call a layer norm's gain `gamma`.
    kept = {
        name.replace("Norm.weight", "Norm.gamma"): weight.clone()
        for name, weight in weights.items()
        if "layer.2." not in name
    }
    save_file(kept, folder / "model.safetensors", metadata={"format": "pt"})
    encoder = exact(folder, layers=2)
    assert np.array_equal(features(encoder), expected)
    assert error(encoder.int8_from_files, encoder) < 0.03


@pytest.mark.parametrize("depth", [0, 2])
def test_the_layers_below_tuned_ones_give_each_piece_its_state(tiny_encoder, depth):
    lower = LowerLayers(Pretrained.load(str(tiny_encoder), torch.float32), 48, 8, depth)
    assert error(lower.int8, lower) < 0.03


def test_an_encoder_whose_files_need_torch_is_converted_from_memory(folder):
    encoder = exact(folder)
    expected = features(encoder.int8)
    gone = DocumentEncoder(replace(encoder.pretrained, folder=folder / "gone"), 48, 8, 2)
    assert gone.int8_from_files is None
    assert np.array_equal(features(gone.int8), expected)


def test_features_depend_on_no_other_document_thread_or_kernel(tiny_encoder, monkeypatch):
    encoder = exact(tiny_encoder).int8
    documents = [WORDS, WORDS[::-1], WORDS[:8], WORDS[7::-1], ["a"], ["!"], ["\u200b"]]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = [features(encoder, words) for words in documents]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert all(map(np.array_equal, encoder.encode(documents), alone))
    monkeypatch.setattr(running, "int8_products_overflow", lambda: True)
    without_vnni = Int8Encoder.open(encoder.folder, 48, 8)
    assert all(map(np.array_equal, without_vnni.encode(documents), alone))


def test_workers_that_start_together_convert_once(tiny_encoder, caplog):
    with ThreadPoolExecutor(3) as pool:
        folders = set(pool.map(lambda _: convert_by_name(str(tiny_encoder), None, 2, 2), range(3)))
    assert len(folders) == caplog.text.count("Converting the encoder") == 1


def test_a_conversion_that_was_stopped_is_made_again(tiny_encoder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(conversion, "layers_graph", interrupt)
        convert_by_name(str(tiny_encoder), None, 3, 2)
    encoder = exact(tiny_encoder)
    assert error(encoder.int8, encoder) < 0.03


def test_weights_that_change_in_place_are_converted_anew(folder):
    before = convert_by_name(str(folder), None, 2, 2)
    weights = {name: each.clone() for name, each in load_file(folder / "model.safetensors").items()}
    weights["encoder.layer.0.output.dense.bias"] += 1
    save_file(weights, folder / "model.safetensors")
    assert convert_by_name(str(folder), None, 2, 2) != before


@pytest.mark.parametrize("name", conversion.FILE_NAMES)
def test_a_damaged_conversion_names_the_command_that_clears_it(tiny_encoder, cache, name):
    converted = convert_by_name(str(tiny_encoder), None, 1, 1)
    (converted / name).write_bytes((converted / name).read_bytes()[:-36])  # one whole embedding
    with pytest.raises(AstralError, match="astral cache --clear"):
        Int8Encoder.open(converted, 48, 8)
    run_astral(["cache", "--clear"])
    assert not list(cache.glob("encoders/*"))


def test_a_later_format_asks_for_an_upgrade(tiny_encoder):
    converted = convert_by_name(str(tiny_encoder), None, 1, 1)
    (converted / "encoder.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(AstralError, match="Upgrade"):
        Int8Encoder.open(converted, 48, 8)
