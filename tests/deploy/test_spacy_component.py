import pickle
import shutil
import statistics
import subprocess
import sys
import tarfile
from unittest import mock

import pytest
import spacy

from astral_allennlp import AstralError
from astral_allennlp.tagging.tagger import Tagger


def pipeline(model, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("astral", config={"model": str(model), **config})
    return nlp


def entities(nlp, texts):
    found = [(e.text, e.label_, e._.astral_score) for doc in nlp.pipe(texts) for e in doc.ents]
    assert found
    return found


@pytest.fixture(scope="module")
def nlp(tiny_archive):
    nlp = pipeline(tiny_archive)
    nlp.initialize()
    return nlp


def test_pipe_tags_in_batches(nlp, texts):
    with mock.patch.object(
        Tagger, "try_to_tag", autospec=True, side_effect=Tagger.try_to_tag
    ) as tag:
        assert [doc.text for doc in nlp.pipe(texts, batch_size=3)] == texts
    assert [len(call.args[1]) for call in tag.call_args_list] == [3, 2]


def test_displacy_draws_the_entities(nlp, tagger, texts):
    page = spacy.displacy.render(nlp(texts[0]), style="ent")
    assert page.count("<mark") == len(tagger(texts[0]).entities) > 0
    assert nlp.pipe_labels["astral"] == list(tagger.labels)


def test_threshold_leaves_out_the_doubtful(nlp, tiny_archive, texts):
    everything = entities(nlp, texts)
    middle = statistics.mean(score for *_, score in everything)
    confident = entities(pipeline(tiny_archive, threshold=middle), texts)
    assert confident == [entity for entity in everything if entity[2] >= middle] != everything


def test_a_saved_pipeline_moves_without_its_model_and_saves_over_itself(
    nlp, tiny_archive, texts, tmp_path
):
    model = shutil.copy(tiny_archive, tmp_path)
    pipeline(model).to_disk(tmp_path / "here")
    (tmp_path / "model.tar.gz").unlink()
    moved = (tmp_path / "here").rename(tmp_path / "there")
    spacy.load(moved).to_disk(moved)
    assert entities(spacy.load(moved), texts) == entities(nlp, texts)
    with tarfile.open(moved / "astral" / "model.tar.gz") as saved:
        assert "encoders/0/model.safetensors" in saved.getnames()


def test_bytes_and_pickles_give_the_same_entities(nlp, texts):
    restored = pipeline("elsewhere").from_bytes(nlp.to_bytes())
    assert entities(pickle.loads(pickle.dumps(restored)), texts) == entities(nlp, texts)


def test_a_wrong_path_is_named_on_first_use():
    with pytest.raises(AstralError, match="nowhere does not exist"):
        pipeline("nowhere")("Ana left.")


def test_the_entry_point_costs_other_pipelines_neither_torch_nor_allennlp():
    # With None in their places, importing either would fail.
    program = """import sys; sys.modules["torch"] = sys.modules["allennlp"] = None
import spacy; assert spacy.blank("xx").has_factory("astral")"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
