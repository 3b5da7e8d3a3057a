import pytest

from astral_allennlp import AstralError

TEXT = "John Wells left the Bank of Peru for Oslo."  # scored 0.9, 0.6 and 0.8


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({}, ["PER", "ORG", "LOC"]),
        ({"types": ["LOC", "PER"]}, ["PER", "LOC"]),
        ({"types": "ORG, LOC"}, ["ORG", "LOC"]),
        ({"threshold": 0.7}, ["PER", "LOC"]),
        ({"threshold": {"PER": 0.95}}, ["ORG", "LOC"]),
        ({"threshold": {"*": 0.85, "ORG": 0.1}}, ["PER", "ORG"]),
    ],
)
def test_types_and_thresholds_leave_out_entities_and_their_tags(build, options, labels):
    result = build(**options)(TEXT)
    assert [entity.label for entity in result.entities] == labels
    assert [tag[2:] for tag in result.tags if tag.startswith("B-")] == labels


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"types": ["per"]}, "no type per. Did you mean PER"),
        ({"threshold": {"DATE": 0.5}}, "no type DATE. The types are LOC, ORG, PER"),
        ({"threshold": {"PER": 90}}, "from 0 to 1, not 90"),
        ({"types": []}, "types is empty"),
        ({"redcat": True}, "Did you mean redact"),
        ({"number_people": True}, "turn on redact"),
        ({"redact": True, "n_best": 2}, "the words that redact removes"),
        ({"line_breaks": "yes"}, "split"),
    ],
)
def test_a_wrong_option_is_refused_with_its_cause(build, options, cause):
    with pytest.raises(AstralError, match=cause):
        build(**options)


def test_line_breaks_forces_either_reading(build, found):
    assert found(build(line_breaks="join")("John\nWells")) == [("John\nWells", "PER")]
    assert found(build(line_breaks="split")("We all met with John\nWells there.")) == []
