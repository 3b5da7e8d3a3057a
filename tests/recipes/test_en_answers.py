"""What `en` and `en-fast` make of everyday text."""

import pytest

import astral_allennlp
from recipes.en.benchmark import judge_redaction
from recipes.en.grammar import unmark
from recipes.en.held_out import NAMELESS, held_out_kinds


@pytest.fixture(scope="module", params=["en", "en-fast"])
def model(request):
    if request.param == "en":
        request.getfixturevalue("default_encoder")
    return request.param


@pytest.fixture(scope="module")
def shipped(model):
    return astral_allennlp.load(model)


@pytest.fixture(scope="module")
def redactor(model):
    return astral_allennlp.load(model, redact=True)


@pytest.mark.parametrize(
    "marked",
    [
        "[Henrik Dalgaard-Moss]PER is a kind man.",
        "[LAY, KENNETH L]PER",
        "[FASTOW, ANDREW S]PER",
        "Name: [Okafor, Grace]PER",
        "[Ana Silva]PER, [Omar Haddad]PER and [Mei Chen]PER came.",
        "She lives in [Paris]LOC, [Texas]LOC.",
        "Hi [Priya]PER,",
        "Forward to [Sydney Marsh]PER.",
        "Address: [48 Linden Road]LOC, [Bristol]LOC",
    ],
)
def test_each_name_is_found_whole_and_nothing_else_is(shipped, marked):
    text, entities = unmark(marked)
    found = [(entity.text, entity.label) for entity in shipped(text).entities]
    assert found == [(text[span.start : span.end], span.label) for span in entities]


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("parcel never came!! it wasnt me", "parcel never came!! it wasnt me"),
        ("Hi Priya,", "Hi [PER],"),
        ("Forward to Sydney Marsh.", "Forward to [PER]."),
    ],
)
def test_redaction_leaves_the_words_around_a_name(redactor, text, redacted):
    assert redactor(text).text == redacted


def test_redaction_hides_at_most_3_percent_of_lower_case_prose_with_no_names(redactor):
    golds = held_out_kinds("test")[NAMELESS]
    hidden = [each for gold in golds for _, each in judge_redaction(gold, redactor(gold.text))]
    assert sum(hidden) <= 0.03 * len(hidden)
