import pytest

from astral_allennlp.analysis.report.disputes import find_disputes

GOLD = "[a|X] [b|X] [c d|X] [e|X]"


@pytest.fixture
def disputes(evaluation):
    def find(*predictions):
        found = find_disputes([evaluation(GOLD, each) for each in predictions])
        return [("a b c d e"[d.mistake.start], d.models, d.confidence) for d in found]

    return find


def test_an_answer_is_as_confident_as_its_least_sure_entity(disputes):
    found = disputes("[a|Y|0.6] [b|Y|0.9] [c|X|0.99] [d|X|0.7] e")
    assert found == [("b", (0,), 0.9), ("c", (0,), 0.7), ("a", (0,), 0.6)]


def test_models_that_agree_outrank_one_that_is_sure(disputes):
    found = disputes("[a|Y|0.5] [b|Y|0.99] c d e", "[a|Y|0.75] [b|Z|0.1] c d e")
    assert found == [("a", (0, 1), 0.625), ("b", (0,), 0.99), ("b", (1,), 0.1)]


def test_without_scores_only_agreement_counts(disputes):
    assert disputes("[a|Y] [b|Y] c d e", "[a|Y] b c d e") == [("a", (0, 1), None)]


def test_a_label_that_every_model_misses_is_disputed(disputes):
    assert disputes("[a|X] [b|X] [c d|X] e", "[a|X] b [c d|X] e") == [("e", (0, 1), None)]


@pytest.mark.parametrize("answer", ["c", "[c|X]"])
def test_a_stray_type_comes_first_and_a_common_one_that_no_model_has_is_left_out(
    evaluation, answer
):
    gold = "[a|X] [b|X] [c|person] [d|Y] [e|Y] [f|Y]"
    for models in 1, 2:
        found = find_disputes([evaluation(gold, f"[a b|X|0.99] {answer} d e f")] * models)
        assert [each.mistake.gold[0].label for each in found] == ["person", "X"]
