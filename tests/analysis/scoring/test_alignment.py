import pytest

from astral_allennlp.analysis.scoring.alignment import align
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document, Sentence, Span

WORDS = [f"w{number}" for number in range(30)]


@pytest.fixture
def aligned(transcript):
    def lay_over(gold, predicted):
        gold = transcript(gold)
        prediction = align(gold, transcript(predicted, "pred"))
        return [gold.text[e.start : e.end] for e in prediction.entities], prediction.warnings

    return lay_over


def test_sentence_and_document_breaks_may_differ(aligned):
    found, warnings = aligned(
        "in St.\nLouis today\n\nAna left", "in [St. Louis|LOC] today [Ana|PER]\nleft"
    )
    assert found == ["St. Louis", "Ana"]
    assert not warnings


def test_respelt_words_are_matched_by_position_and_counted(aligned):
    found, (warning,) = aligned("u saw\nthe Defence Dept", "you saw\nthe [Defense Dept|ORG]")
    assert found == ["Defence Dept"]
    assert "changes 2 of 5 words" in warning
    assert "pred:1 has 'you' for 'u'" in warning


def test_a_lower_cased_prediction_lines_up(aligned):
    found, _ = aligned(" ".join(WORDS).upper(), "[w0|X] " + " ".join(WORDS[1:]))
    assert found == ["W0"]


def test_other_tokenising_is_matched_by_character(aligned):
    found, (warning,) = aligned(
        "an Oslo-based firm in New York", "an [Oslo|LOC] - based firm in [NewYork|LOC]"
    )
    assert found == ["Oslo", "New York"]
    assert "by their characters" in warning


def test_characters_win_over_position_when_the_word_counts_agree_by_chance(aligned):
    found, _ = aligned("can not see Lima.", "cannot see [Lima|LOC] .")
    assert found == ["Lima"]


def test_part_of_a_gold_word_is_not_the_whole_word(evaluation):
    result = evaluation("an [Oslo-based|LOC] firm", "an [Oslo|LOC] - based firm")
    assert (result.overall.correct, result.overall.predicted) == (0, 1)


@pytest.mark.parametrize("blank", ["", "\u200b", "\u3000"])
def test_an_entity_with_a_blank_word_matches_one_without(transcript, blank):
    sentence = Sentence(("in", "Rome", blank, "now"), (Span(1, 3, "LOC"),))
    gold = Transcript.from_documents("gold", [Document.from_sentences([sentence], separator="")])
    assert align(gold, transcript("in [Rome|LOC] now")).entities == gold.entities
    assert align(gold, gold).entities == gold.entities


@pytest.mark.parametrize(
    ("predicted", "theirs", "ours"),
    [
        (WORDS[:7] + WORDS[8:], "pred:8 has 'w8 ", "gold:8 has 'w7 "),
        ([*WORDS[:7], "extra", *WORDS[7:]], "pred:8 has 'extra ", "gold:8 has 'w7 "),
        (WORDS[:20], "pred:20 is the end", "gold:21 has 'w20 "),
        ([*WORDS, "more"], "pred:31 has 'more'", "gold:30 is the end"),
        (WORDS[:28] + WORDS[29:], "pred:29 has 'w29'", "gold:29 has 'w28 "),
        # As many words as gold, but out of step for a while.
        ([*WORDS[:7], *WORDS[8:12], "extra", *WORDS[12:]], "pred:8 has 'w8 ", "gold:8 has 'w7 "),
        (WORDS[:5] + WORDS[:4:-1], "pred:6 has 'w29 ", "gold:6 has 'w5 "),
        # Neither a respelling nor other tokenising is the cause, so neither is blamed.
        (["W", *WORDS[1:7], *WORDS[8:]], "pred:8 has 'w8 ", "gold:8 has 'w7 "),
        (["w", "0", *WORDS[1:20], *WORDS[25:]], "pred:22 has 'w25 ", "gold:21 has 'w20 "),
    ],
)
def test_files_that_fall_out_of_step_are_refused_where_they_part(aligned, predicted, theirs, ours):
    with pytest.raises(AstralError) as refusal:
        aligned(" ".join(WORDS), " ".join(predicted))
    assert theirs in str(refusal.value)
    assert ours in str(refusal.value)


def test_another_short_text_of_the_same_length_is_refused(aligned):
    with pytest.raises(AstralError, match="pred:1 has 'Bo likes tea'"):
        aligned("Ana left Lima", "Bo likes tea")


def test_entities_on_unknown_words_count_neither_way(aligned):
    found, (warning,) = aligned("[Ana|PER] met Bo? in Lima", "[Ana|PER] met [Bo|PER] in [Lima|LOC]")
    assert found == ["Ana", "Lima"]
    assert warning.endswith("left out: 1.")
