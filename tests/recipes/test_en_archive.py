"""What the committed `en` and `en-fast` must hold. Nothing here loads an encoder."""

import json
import tarfile

import astral_allennlp
from astral_allennlp.archive.config import config_objects
from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.training import run_config
from recipes.en.card import CARD, FAST_CARD
from recipes.en.corpora import CORPORA
from recipes.en.words import TOKENISER

EN, FAST = find_model("en"), find_model("en-fast")


def test_it_is_small_and_has_the_recipes_types_tokeniser_and_card():
    manifest = read_manifest(EN)
    assert EN.stat().st_size < 15_000_000
    assert manifest.labels == ("DATE", "LOC", "MISC", "ORG", "PER")
    assert manifest.tokeniser == TOKENISER
    assert manifest.card == CARD
    assert list(manifest.scores) == [corpus.domain for corpus in CORPORA]


def test_it_names_a_pinned_encoder_and_nothing_of_the_machine_that_trained_it():
    (encoder,) = read_manifest(EN).encoders
    assert (encoder.name, len(encoder.revision)) == ("FacebookAI/roberta-base", 40)
    with tarfile.open(EN) as archive:
        config = json.load(archive.extractfile("config.json"))
    values = [value for section in config_objects(config) for value in section.values()]
    assert {value for value in values if isinstance(value, str) and "/" in value} == {encoder.name}


def test_it_is_calibrated_and_tags_without_torch():
    manifest = read_manifest(EN)
    assert manifest.backend == "onnx" and manifest.calibration


def test_the_config_that_starts_from_it_runs_its_encoder_as_it_did():
    with tarfile.open(EN) as archive:
        own = json.load(archive.extractfile("config.json"))
    small = run_config.evaluate(run_config.compose_config("small", "", None, {}))
    own, small = (
        next(s for s in config_objects(c["model"]) if "model_name" in s) for c in (own, small)
    )
    assert own == small


def test_the_student_is_small_and_calibrated_and_needs_no_encoder():
    manifest, teachers = read_manifest(FAST), read_manifest(EN)
    assert FAST.stat().st_size < 30_000_000
    assert (manifest.labels, manifest.tokeniser) == (teachers.labels, teachers.tokeniser)
    assert (manifest.backend, manifest.encoders, manifest.card) == ("onnx", (), FAST_CARD)
    assert manifest.calibration and manifest.scores.keys() == teachers.scores.keys()


def test_the_student_finds_names_in_any_letter_case():
    tagger, text = astral_allennlp.load("en-fast"), "Microsoft sent Ana Silva to Oslo in May 2021."
    for recased in text, text.lower(), text.upper(), text.title():
        found = [(entity.text.lower(), entity.label) for entity in tagger(recased).entities]
        assert found == [
            ("microsoft", "ORG"),
            ("ana silva", "PER"),
            ("oslo", "LOC"),
            ("may 2021", "DATE"),
        ]
