import pytest

from astral_allennlp import AstralError, load
from astral_allennlp.archive.manifest import Encoder, Manifest
from astral_allennlp.text.tokeniser import Tokeniser
from astral_allennlp.training.english_only import is_english_only

ENGLISH = ["They", "said", "that", "Ana", "would", "join", "the", "team"]
GERMAN = ["Gestern", "fuhr", "Ana", "mit", "der", "Bahn", "zu", "ihrem", "neuen", "Büro"]
ROBERTA, XLM_R = Encoder("FacebookAI/roberta-base"), Encoder("FacebookAI/xlm-roberta-base")


def start(english_only):
    return Manifest(("PER",), Tokeniser(), english_only=english_only)


@pytest.mark.parametrize(
    ("sentences", "encoders", "begun_from", "expected"),
    [
        ([ENGLISH], [ROBERTA], None, True),
        ([ENGLISH], [], None, True),
        ([ENGLISH], [ROBERTA], start(True), True),
        ([ENGLISH] * 200 + [GERMAN], [ROBERTA], None, True),
        ([ENGLISH] * 10 + [GERMAN], [ROBERTA], start(True), False),
        ([ENGLISH], [XLM_R], None, False),
        ([ENGLISH], [ROBERTA], start(False), False),
        ([["XR-2000", "12", "V"]], [], None, False),
    ],
)
def test_a_model_is_english_only_if_nothing_taught_it_another_language(
    sentences, encoders, begun_from, expected
):
    assert is_english_only(sentences, encoders, begun_from) is expected


def test_a_run_on_english_alone_makes_a_model_that_refuses_other_languages(train):
    overrides = {"trainer.num_epochs": 1, "trainer.folds": 0}
    with pytest.raises(AstralError, match="reads only English"):
        load(train("training_configs/lite.jsonnet", overrides))(" ".join(GERMAN))
