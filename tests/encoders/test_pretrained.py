"""Which encoders load, and how the others are refused. Each is a tiny one with random weights."""

import io
import json
import shutil

import pytest
import sentencepiece
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel

from astral_allennlp.encoders.encoder import DocumentEncoder
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.errors import AstralError
from tests import ROOT

WORDS = ["Ana", "left", "Copenhagenesque", "Lima", "."] * 8
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
BERT = {**SIZES, "intermediate_size": 16}
SEQ2SEQ = {**SIZES, "decoder_layers": 1, "decoder_attention_heads": 2}
RELATIVE = {"relative_attention": True, "pos_att_type": ["c2p", "p2c"]}
ARCHITECTURES = {
    "albert": BERT,
    "bart": {**SEQ2SEQ, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16},
    "deberta": {**BERT, **RELATIVE},
    "deberta-v2": {**BERT, **RELATIVE},
    "distilbert": {**SIZES, "hidden_dim": 16},
    "gpt2": SIZES,
    "modernbert": {**BERT, "pad_token_id": 1},
    "mpnet": BERT,
    "t5": {**SIZES, "d_ff": 16, "d_kv": 8},
    "xlnet": {"d_model": 16, "n_layer": 2, "n_head": 2, "d_head": 8, "d_inner": 16},
}


def save_network(folder, kind, **settings):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **{"vocab_size": 3000, **settings})
    AutoModel.from_config(config).save_pretrained(folder)


def load(folder, dtype=torch.float32):
    return Pretrained.load(str(folder), dtype)


def encode(pretrained, words=WORDS):
    (features,) = DocumentEncoder(pretrained, 32, 4, 2).encode([words], lambda _: None)
    return torch.from_numpy(features).float()


def remove_weights(folder, part):
    weights = load_file(folder / "model.safetensors")
    kept = {name: weight.clone() for name, weight in weights.items() if part not in name}
    assert len(kept) < len(weights)
    save_file(kept, folder / "model.safetensors", metadata={"format": "pt"})


@pytest.fixture
def folder(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "encoder")


@pytest.fixture(scope="module")
def sentencepiece_model():
    text = (ROOT / "fixtures/sample/train.conll").read_text(encoding="utf-8")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text.splitlines()[:1000] + ["< / s > [ S E P ]"] * 9),
        model_writer=model,
        vocab_size=200,
        control_symbols=["[CLS]", "[SEP]", "<pad>"],
        minloglevel=2,
        num_threads=1,
    )
    return model.getvalue()


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_each_architecture_encodes_alike_in_each_precision_and_can_be_cut_short(folder, kind):
    save_network(folder, kind, **ARCHITECTURES[kind])
    pretrained = load(folder)
    exact = encode(pretrained)
    assert exact.shape == (len(WORDS), 2, 16)
    assert not torch.allclose(exact[0], exact[1], atol=0.2)
    torch.testing.assert_close(encode(load(folder, torch.bfloat16)), exact, atol=0.2, rtol=0)
    first = Pretrained.load(str(folder), torch.float32, layers=1)
    assert encode(first).shape == (len(WORDS), 1, 16)
    if kind != "albert":  # whose layers share their weights
        assert first.network.num_parameters() < pretrained.network.num_parameters()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("vit", {**BERT, "image_size": 8, "patch_size": 4}),
        ("funnel", {"d_model": 16, "n_head": 2, "d_inner": 16, "block_sizes": [1, 1]}),
    ],
)
def test_a_network_that_gives_no_vector_for_each_piece_is_refused(folder, kind, settings):
    save_network(folder, kind, architectures=["FunnelModel"], **settings)
    with pytest.raises(AstralError, match="^The encoder [^\n]*$"):
        load(folder)


@pytest.mark.parametrize("pattern", ["tokenizer*", "tokenizer.json"])
def test_a_folder_with_no_vocabulary_is_refused(folder, pattern):
    for file in folder.glob(pattern):
        file.unlink()
    with pytest.raises(AstralError, match="no tokenizer files, such as tokenizer.json, vocab.txt"):
        load(folder)


def test_a_vocabulary_without_its_merges_is_refused(folder):
    load(folder).tokenizer.backend_tokenizer.model.save(str(folder))
    for file in folder.glob("tokenizer*"):
        file.unlink()
    load(folder)
    (folder / "merges.txt").unlink()
    with pytest.raises(AstralError, match="merges"):
        load(folder)


def test_a_tokenizer_with_more_pieces_than_embeddings_is_refused(folder):
    save_network(folder, "bert", vocab_size=100, **BERT)
    with pytest.raises(AstralError, match="does not belong to its weights"):
        load(folder)


def test_only_weights_that_never_run_may_be_missing(folder):
    expected = encode(load(folder))
    remove_weights(folder, "pooler")
    assert torch.equal(encode(load(folder)), expected)
    remove_weights(folder, "layer.1.output.dense.weight")
    with pytest.raises(AstralError, match="lacks 1 of its weights, such as encoder.layer.1.output"):
        load(folder)

    save_network(folder, "t5", **ARCHITECTURES["t5"])
    expected = encode(load(folder))
    remove_weights(folder, "decoder")
    assert torch.equal(encode(load(folder)), expected)


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("deberta-v2", "spm.model"),
        ("xlm-roberta", "sentencepiece.bpe.model"),
        ("albert", "spiece.model"),
        ("t5", "spiece.model"),
        ("xlnet", "spiece.model"),
    ],
)
def test_sentencepiece_alone_loads_and_reads_special_tokens_as_text(
    tmp_path, sentencepiece_model, kind, file
):
    save_network(tmp_path, kind, **ARCHITECTURES.get(kind, BERT))
    (tmp_path / file).write_bytes(sentencepiece_model)
    pretrained = load(tmp_path)
    tokenizer, encoder = pretrained.tokenizer, DocumentEncoder(pretrained, 32, 4, 2)
    assert encode(pretrained).isfinite().all()
    assert len(set(encoder.split(WORDS).ids)) > 8

    words = ["<s>", "</s>", "<pad>", "<unk>", "<mask>", "a<s>b</s>", "＜s＞", "<PAD>", "[SEP]"]
    assert not set(encoder.split(words).ids) & set(tokenizer.all_special_ids)
    ordinary = [*WORDS, "U.S.", "<b>", "\N{SNOWMAN}" * 3]
    assert encoder.respell(ordinary) == ordinary

    tokenizer.save_pretrained(tmp_path)  # as an export does
    assert load(tmp_path).vocabulary_identity == pretrained.vocabulary_identity


def test_the_vocabularys_identity_follows_the_splitting_and_not_the_padding(folder):
    expected = load(folder).vocabulary_identity
    rules = json.loads((folder / "tokenizer.json").read_bytes())
    padding = {"strategy": {"Fixed": 99}, "direction": "Right", "pad_id": 1, "pad_type_id": 0}
    rules["padding"] = {**padding, "pad_token": "<pad>"}
    (folder / "tokenizer.json").write_text(json.dumps(rules))
    assert load(folder).vocabulary_identity == expected
    (folder / "tokenizer.json").write_text(
        json.dumps(rules | {"normalizer": {"type": "Lowercase"}})
    )
    assert load(folder).vocabulary_identity != expected
