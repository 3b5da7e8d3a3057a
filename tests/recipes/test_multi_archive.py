"""What the committed `multi` must hold."""

import json
import tarfile

import pytest
from huggingface_hub import try_to_load_from_cache

import astral_allennlp
from astral_allennlp.archive.config import config_objects
from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.training.run_config import compose_config, evaluate
from recipes.multi.card import CARD
from recipes.multi.corpora import CORPORA
from recipes.multi.raw_text import TOKENISER

MULTI = find_model("multi")
MANIFEST = read_manifest(MULTI)


@pytest.fixture(scope="module")
def config():
    with tarfile.open(MULTI) as archive:
        return json.load(archive.extractfile("config.json"))


def test_it_is_small_and_calibrated_and_has_the_recipes_types_tokeniser_and_card():
    assert MULTI.stat().st_size < 10_000_000
    assert MANIFEST.labels == read_manifest(find_model("en")).labels
    assert (MANIFEST.tokeniser, MANIFEST.card, MANIFEST.backend) == (TOKENISER, CARD, "onnx")
    assert MANIFEST.calibration.entities > 1000
    assert set(MANIFEST.scores) == {"English", *(corpus.domain for corpus in CORPORA)}


def test_it_names_a_pinned_encoder_and_nothing_of_the_machine_that_trained_it(config):
    (encoder,) = MANIFEST.encoders
    assert (encoder.name, len(encoder.revision)) == ("FacebookAI/xlm-roberta-base", 40)
    values = [value for section in config_objects(config) for value in section.values()]
    assert {value for value in values if isinstance(value, str) and "/" in value} == {encoder.name}


def test_the_config_that_starts_from_it_reads_the_encoder_as_it_does(config):
    small = evaluate(compose_config("small_multi", "data", None, {}))
    ours, theirs = (
        each["model"]["text_field_embedder"]["token_embedders"]["pooled"]["embedder"]
        for each in (small, config)
    )
    assert ours == theirs


def test_it_finds_names_in_many_scripts():
    (encoder,) = MANIFEST.encoders
    if not try_to_load_from_cache(encoder.name, "model.safetensors", revision=encoder.revision):
        pytest.skip(f"{encoder.name} has not been downloaded")
    tagger = astral_allennlp.load("multi")
    for text, person, place in [
        ("Gestern ist Jonas Brandt nach Kassel gefahren.", "Jonas Brandt", "Kassel"),
        ("Вчера Глеб Рыбаков был в Самаре.", "Глеб Рыбаков", "Самаре"),
        ("سافر نبيل فرحات إلى طرابلس أمس.", "نبيل فرحات", "طرابلس"),
        ("昨天何文涛去了苏州。", "何文涛", "苏州"),
        ("어제 오세린은 전주에 갔다.", "오세린", "전주"),
        ("Dün Selin Ateş Mersin'e gitti.", "Selin Ateş", "Mersin"),
    ]:
        found = [(entity.text, entity.label) for entity in tagger(text).entities]
        assert found == [(person, "PER"), (place, "LOC")]
