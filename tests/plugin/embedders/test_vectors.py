import pytest
import torch
from allennlp.data import Vocabulary
from allennlp.models.archival import load_archive

from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.embedders.vectors import VectorsEmbedder, VectorsIndexer
from astral_allennlp.plugin.taggers.stored import start_from

READER = NerReader({"tokens": VectorsIndexer()})
VECTORS = "us 1 1\nUS -1 1\nlima 1 -1\nzanzibar -1 -1\n"


def test_a_word_takes_its_own_vector_then_its_lower_cases_then_zeros(tmp_path, as_batch):
    (tmp_path / "v").write_text(VECTORS)
    batch = as_batch(READER, Vocabulary(), [["US", "Us", "Lima", "Quito"]])
    embedder = VectorsEmbedder(str(tmp_path / "v"), embedding_dim=2, scale=1)
    expected = [[[-1, 1], [1, 1], [1, -1], [0, 0]]]
    assert embedder(**batch["tokens"]["tokens"]).tolist() == expected


def test_lite_keeps_the_vectors_of_words_that_it_never_met(train, tmp_path, as_batch):
    (vectors := tmp_path / "v").write_text(VECTORS)
    quick = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 4, "evaluate_on_test": False}
    run = train("training_configs/lite.jsonnet", quick, ASTRAL_VECTORS=vectors)
    vectors.unlink()
    model = load_archive(run / "model.tar.gz").model
    (embedder,) = (part for part in model.modules() if isinstance(part, VectorsEmbedder))
    found = embedder(**as_batch(READER, Vocabulary(), [["Zanzibar"]])["tokens"]["tokens"])
    assert torch.equal(found[0, 0, :3].sign(), torch.tensor([-1.0, -1, 0]))


def test_starting_from_other_vectors_says_that_the_archives_are_kept(tmp_path, caplog):
    (tmp_path / "old").write_text(VECTORS)
    (tmp_path / "new").write_text(VECTORS + "quito 2 2\n")
    old, new = (VectorsEmbedder(str(tmp_path / name), embedding_dim=2) for name in ("old", "new"))
    torch.save(old.state_dict(), tmp_path / "weights.th")
    start_from(str(tmp_path), old)
    assert "are not used" not in caplog.text
    start_from(str(tmp_path), new)
    assert "are not used" in caplog.text
    assert torch.equal(new.vectors.rows, old.vectors.rows)


def test_vectors_need_a_width():
    with pytest.raises(AstralError, match="at least 1"):
        VectorsEmbedder(embedding_dim=0)
