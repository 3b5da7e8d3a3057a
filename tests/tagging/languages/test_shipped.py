import pytest

from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.manifest import read_manifest


@pytest.mark.parametrize(
    ("name", "english_only"), [("en", True), ("en-fast", True), ("multi", False)]
)
def test_a_shipped_model_says_whether_it_reads_only_english(name, english_only):
    assert read_manifest(find_model(name)).english_only is english_only


@pytest.mark.parametrize("name", ["en", "multi"])
def test_the_models_of_auto_store_no_thresholds_since_it_would_not_apply_them(name):
    assert not read_manifest(find_model(name)).thresholds
