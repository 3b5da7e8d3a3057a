"""What the committed `en` must hold. Nothing here loads its encoder."""

import json
import tarfile

from astral_allennlp.archive.config import sections
from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.manifest import read_manifest
from recipes.en.card import CARD
from recipes.en.corpora import CORPORA
from recipes.en.words import TOKENISER

EN = find_model("en")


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
    values = [value for section in sections(config) for value in section.values()]
    assert {value for value in values if isinstance(value, str) and "/" in value} == {encoder.name}
    assert "int8" not in values
