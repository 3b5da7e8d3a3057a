import json
import shutil

import numpy as np
import pytest
import torch
from allennlp.data import Token, Vocabulary

from astral_allennlp.core.he_sun.unit_file import Vectors, write_vectors
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.embedders import unit_vectors as lookup
from astral_allennlp.plugin.embedders.chinese import ChineseEmbedder, ChineseIndexer
from tests import ROOT

SAMPLE = ROOT / "fixtures/sample_zh"


@pytest.fixture
def embed(corpus, as_batch):
    """Embeds texts, with a vocabulary that has met only 北京."""

    def run(texts, unit="bigrams", training=False, **settings):
        reader = NerReader({"units": ChineseIndexer(unit)})
        path = corpus(train=["北/B-GPE 京/I-GPE"]) / "train.conll"
        run.vocab = Vocabulary.from_instances(reader.read(path))
        torch.manual_seed(0)
        run.embedder = ChineseEmbedder(run.vocab, unit, 2, **settings).train(training)
        batch = as_batch(reader, run.vocab, list(map(list, texts)))
        return run.embedder(**batch["tokens"]["units"])

    return run


@pytest.fixture
def vectors(tmp_path):
    rows = np.array([[1, -1], [-1, 1]])  # standardised already
    write_vectors({"bigrams": Vectors(["北京", "上海"], rows)}, tmp_path / "vectors")
    return str(tmp_path / "vectors")


def test_the_vocabulary_holds_whole_units(embed):
    embed(["北京"], "positional")
    found = embed.vocab.get_token_to_index_vocabulary("chinese_positional")
    assert list(found)[2:] == ["北B", "京E"]


def test_a_unit_that_training_never_met_still_has_its_pretrained_vector(embed, vectors):
    found = embed(["北京", "上海", "南京"], pretrained_file=vectors, pretrained_scale=2)[:, 0]
    known = embed.vocab.get_token_index("北京", "chinese_bigrams")
    learned = embed.embedder.learned.weight[[known, 1, 1]]
    torch.testing.assert_close(found - learned, torch.tensor([[2.0, -2], [-2, 2], [0, 0]]))


def test_unit_dropout_hides_only_the_learned_vector_and_only_in_training(embed, vectors):
    settings = {"pretrained_file": vectors, "unit_dropout": 1}
    dropped = embed(["北京"], training=True, **settings)[0, 0]
    torch.testing.assert_close(dropped, embed.embedder.learned.weight[1] + torch.tensor([1, -1]))
    assert embed(["北京"], **settings).equal(embed(["北京"], pretrained_file=vectors))


def test_a_sentence_is_embedded_the_same_beside_a_longer_one(embed):
    alone = embed(["北京"], offsets=[-2, 0, 2])
    assert embed(["北京", "我在北京等你"], offsets=[-2, 0, 2])[:1, :2].equal(alone)


def test_wrong_settings_are_named(embed, vectors):
    with pytest.raises(AstralError, match="`unit` must be one of positional"):
        ChineseIndexer("trigrams")
    with pytest.raises(AstralError, match="needs the `astral_ner` reader"):
        ChineseIndexer("bigrams").count_vocab_items(Token("北"), {})
    with pytest.raises(AstralError, match="positions have no pretrained vectors"):
        embed(["北京"], "positions", pretrained_file=vectors)
    with pytest.raises(AstralError, match="2 wide, but `embedding_dim` is 100"):
        lookup.find_vectors(vectors, "bigrams", 100)


def test_a_folder_with_no_unlabelled_text_gets_a_warning(tmp_path, caplog):
    assert lookup.find_vectors(f"{tmp_path}::unlabelled", "bigrams", 4) is None
    assert "has no unlabelled.txt" in caplog.text


def test_pretraining_is_cached_until_the_text_or_the_width_changes(tmp_path, monkeypatch):
    calls, pretrain = [], lookup.pretrain_vectors
    monkeypatch.setattr(lookup, "pretrain_vectors", lambda *a: calls.append(pretrain(*a)))
    for city, dim, expected in [("北京", 4, 1), ("北京", 4, 1), ("北京", 6, 2), ("上海", 6, 3)]:
        (tmp_path / "unlabelled.txt").write_text(f"{city}\n" * 5, encoding="utf-8")
        assert city in lookup.find_vectors(f"{tmp_path}::unlabelled", "bigrams", dim).units
        assert len(calls) == expected


def test_vectors_of_format_1_are_found_in_the_cache_under_their_old_name(tmp_path, monkeypatch):
    monkeypatch.setenv("ASTRAL_CACHE", str(tmp_path))
    (tmp_path / "unlabelled.txt").write_bytes("今天\n".encode())
    (tmp_path / "vectors").mkdir()
    np.savez(
        tmp_path / "vectors/9beedba3d4ae2211bc43712937745fd6.npz",
        version=1,
        bigrams_units=np.frombuffer("北京 上海".encode(), np.uint8),
        bigrams_vectors=np.eye(2, 4, dtype=np.float16),
    )
    found = lookup.find_vectors(f"{tmp_path}::unlabelled", "bigrams", 4)
    assert (found.units, found.rows.tolist()) == (["北京", "上海"], np.eye(2, 4).tolist())


def test_weibo_pretrains_itself_and_then_tags_raw_text_from_its_archive_alone(
    train, allennlp, tmp_path
):
    data, cache = shutil.copytree(SAMPLE, tmp_path / "data"), tmp_path / "cache"
    names = ["李 B-PER\n明 I-PER\n说 O\n", "去 O\n北 B-GPE\n京 I-GPE\n", "a O\n😀 O\n好 O\n"]
    shutil.copy(data / "dev.conll", data / "unlabelled.txt")
    # An archive keeps only the characters that are in several different sentences.
    openings = ["", *(f"{numeral} O\n" for numeral in "一二三四五六七")]
    rows = "\n".join(opening + name for opening in openings for name in names)
    for split in ("train", "dev"):
        (data / f"{split}.conll").write_text(rows, encoding="utf-8")
    overrides = {"trainer.num_epochs": 2, "evaluate_on_test": False}
    run = train("training_configs/weibo.jsonnet", overrides, ASTRAL_DATA=data, ASTRAL_CACHE=cache)
    assert len(list(cache.glob("vectors/*.npz"))) == 1
    shutil.rmtree(data)
    shutil.rmtree(cache)

    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps({"text": "a 😀好\n\n 去北京"}))
    allennlp("predict", run / "model.tar.gz", source, "--output-file", target, "--silent")
    [entity] = json.loads(target.read_text(encoding="utf-8"))["entities"]
    assert [entity[key] for key in ("text", "label", "start", "end")] == ["北京", "GPE", 8, 10]
