import json
import random

import pandas
import pytest

from astral_allennlp import AstralError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("John Wells went to Oslo.", "[PER] went to [LOC]."),
        (
            "The Wells-led bid. John Wells won; WELLS's team",
            "The [PER]-led bid. [PER] won; [PER]'s team",
        ),
        ("John Wells: john.wells@x.org, @wells", "[PER]: [PER].[PER]@x.org, @[PER]"),
        (
            "John Wells: x.org/john-wells-bio, JohnWells2021.txt, @JOHNWELLS, jwells2@x.org",
            "[PER]: x.org/[PER]-bio, [PER]2021.txt, @[PER], [PER]2@x.org",
        ),
        ("José Núñez: jose_nunez.txt, NUNEZ", "[PER]: [PER]_[PER].txt, [PER]"),
        ("Ana Wells: x.org/banana/wellsley", "[PER]: x.org/banana/wellsley"),
        ("John Wells, or wells, john", "[PER], or [PER], [PER]"),
        ("Ed Li has order LI-2041. Li paid", "[PER] has order LI-2041. [PER] paid"),
        ("New York: #newyork", "[LOC]: #[LOC]"),
        (
            "Will Smith, he will dig in Smithfield",
            "[PER], he will dig in Smithfield",
        ),
        ("New York or new york, not New Year", "[LOC] or [LOC], not New Year"),
        ("Tiko and the Tiko-era", "[PER] and the [PER]-era"),
        ("Mr J. Wells, or John\nWells", "Mr [PER], or [PER]"),
        ("John Wells Ana Wells", "[PER] [PER]"),
        ("我见了安娜。", "我见了[PER]。"),
        ("", ""),
    ],
)
def test_names_doubtful_words_and_other_mentions_are_hidden(build, text, expected):
    tagger = build(redact=True, types="PER,LOC", line_breaks="join")
    assert tagger(text).text == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Write to john.wells@example.com or call 020 7946 0958",
            "Write to [EMAIL] or call [PHONE]",
        ),
        ("John Wells, 221B Baker Street, Oslo NW1 6XE", "[PER], [ADDRESS]"),
        ("my PIN is 4471. Yes, 4471", "my PIN is [SECRET]. Yes, [SECRET]"),
        ("the flat is Oslo 61, not 1386 John Wells", "the flat is [ADDRESS], not [ADDRESS]"),
        ("Oslo 2019 had 12 John Wells fans", "[LOC] 2019 had 12 [PER] fans"),
        ("Name: Grace Okafor\nOkafor paid $40.", "Name: [PER]\n[PER] paid $40."),
    ],
)
def test_personal_details_are_hidden_with_no_option(build, text, expected):
    assert build(redact=True)(text).text == expected


@pytest.mark.parametrize(
    "name",
    [
        r"Jos\u00e9 N\u00fa\u00f1ez",
        "Jos%C3%A9%20N%C3%BA%C3%B1ez",
        "Jos&eacute;&nbsp;N&#250;&#xF1;ez",
        "Jose\u0301 Nu\u0301n\u0303ez",
        "Jo\u200bsé Nú\xadñez",
    ],
)
def test_an_escaped_name_is_hidden_and_the_rest_stays_as_it_was_written(build, name):
    tagger = build(redact=True, number_people=True)
    result = tagger({"text": f'["{name}", "caf\\u00e9%20", "Núñez"]', "by": f"{name}!"})
    assert result.text == '["[PER_1]", "caf\\u00e9%20", "[PER_1]"]'
    assert result.fields == {"by": "[PER_1]!"}


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("parcel never came", {"parcel": ("PER", 0.1)}, "parcel never came"),
        ("Parcel never came", {"Parcel": ("PER", 0.1)}, "[PER] never came"),
        ("it wasnt me", {"nt me": ("ORG", 0.6)}, "it wasnt me"),
        ("Hi Priya, Hi all", {"Hi Priya": ("PER", 0.9)}, "Hi [PER], Hi all"),
        ("Forward to Sydney", {"Forward to Sydney": ("PER", 0.6)}, "Forward to [PER]"),
        ("Per Olsson of Oslo", {"Per Olsson": ("PER", 0.9)}, "[PER] of Oslo"),
        ("Thai or Dutch", {"Thai": ("MISC", 0.6), "Dutch": ("MISC", 0.95)}, "Thai or [MISC]"),
        ("Rosa saw ROSA", {"Rosa": ("PER", 0.1)}, "[PER] saw ROSA"),
    ],
)
def test_idle_doubts_and_the_words_around_a_name_hide_nothing(build, text, names, expected):
    assert build(names, redact=True)(text).text == expected


def test_the_rules_use_the_models_own_type_for_people(build):
    names = {"Ana": ("PERSON", 0.9)}
    assert build(names, redact=True)("Ana saw Dr Okafor").text == "[PERSON] saw Dr [PERSON]"
    with pytest.raises(AstralError, match="There is no type PER"):
        build(names, redact=True, types="PER")


def test_a_greeting_or_a_verb_that_the_model_joins_to_a_name_makes_no_new_person(build):
    names = dict.fromkeys(["Hi John", "Ask Ana Silva", "John Wells"], ("PER", 0.9))
    tagger = build(names, redact=True, number_people=True)
    result = tagger("Hi John,\n\nAsk Ana Silva.\n\nJohn Wells will sign.")
    assert result.text == "Hi [PER_1],\n\nAsk [PER_2].\n\n[PER_1] will sign."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tiko and John Wells", "Tiko and [PER]"),
        ("the Bank of Peru", "the [ORG] Peru"),
        ("order XR-2000, not XR-2001", "order XR-2000, not [ID]"),
        ("Tiko@example.org", "[EMAIL]"),
    ],
)
def test_a_rule_labelled_o_spares_its_match_in_every_field(build, tmp_path, text, expected):
    (rules := tmp_path / "rules.csv").write_text("label,pattern\nO,Tiko\nO,Peru\nO,XR-2000")
    result = build(redact=True, rules=rules)({"text": text, "copy": f"{text}."})
    assert (result.text, result.fields) == (expected, {"copy": f"{expected}."})


def test_types_and_threshold_say_what_to_hide(build):
    text = "John Wells and Tiko in Oslo"
    assert build(redact=True, types=["PER"])(text).text == "[PER] and [PER] in Oslo"
    assert build(redact=True, threshold=0.5)(text).text == "[PER] and Tiko in [LOC]"


def test_a_rule_and_a_name_that_overlap_are_both_hidden(build):
    result = build(redact=True, rules="contacts")("John Wells <john.wells@x.org>")
    assert result.text == "[PER] <[EMAIL]>"


def test_people_are_numbered_by_first_mention_and_a_shared_name_by_the_last(build):
    text = "Smith met John Wells. Wells left Oslo. Ana Wells saw Will Smith. Wells saw John."
    assert build(redact=True, number_people=True)(text).text == (
        "[PER_1] met [PER_2]. [PER_2] left [LOC]. [PER_3] saw [PER_1]. [PER_3] saw [PER_2]."
    )


@pytest.mark.parametrize(
    "content",
    [
        {"text": "John Wells left New York"},
        {"tokens": ["John", "Wells", "left", "New", "York"]},
        {"sentences": [["John", "Wells", "left", "New", "York"]]},
        {"text": "John Wells left New York", "tokens": [{"text": "York"}]},
    ],
)
def test_no_field_of_the_record_holds_a_name(build, content):
    others = {"id": 7, "by": "J. Wells", "entities": [{"text": "John Wells"}], "n": {"Wells": 1}}
    record = build(redact=True)({**content, **others}).to_dict()
    assert not any(name in json.dumps(record) for name in ("John", "Wells", "York"))
    assert (record["id"], record["by"], record["text"]) == (7, "J. [PER]", "[PER] left [LOC]")


def test_bytes_are_redacted_and_keys_that_become_one_keep_their_values(build):
    record = {"text": "John Wells", "raw": b"\xff Wells", "votes": {"John": 1, "Wells": 2}}
    fields = build(redact=True)(record).fields
    assert fields == {"raw": b"\xff [PER]", "votes": {"[PER]": 1, "[PER] 2": 2}}


def test_words_tags_and_entities_describe_the_redacted_text(build):
    rng, tagger = random.Random(0), build(redact=True, number_people=True)
    pieces = ["John Wells", "Wells-led", "ex-Wells-John-x", "Tiko", "New York", "a", ".", "\n\n"]
    pieces += ["John%20Wells%20", "&nbsp;", "Oslo\\n\\u00e9", "555-0147", "\u200b"]
    for _ in range(200):
        result = tagger(" ".join(rng.choices(pieces, k=8)))
        assert "".join(result.words) == "".join(result.text.split())
        assert sum(tag != "O" for tag in result.tags) == len(result.entities)
        for entity in result.entities:
            assert result.text[entity.start : entity.end] == entity.text
            assert result.words[entity.token_start : entity.token_end] == (entity.text,)


def test_a_dataframe_is_redacted_in_every_column_of_text(build):
    frame = pandas.DataFrame(
        {"note": ["John Wells left", None], "by": ["Wells", "Wells"], "n": [1, 2]}
    )
    tagged = build(redact=True).tag_column(frame, "note")
    assert (tagged["note"][0], list(tagged["by"])) == ("[PER] left", ["[PER]", "Wells"])
    assert tagged["note"].isna()[1] and list(tagged["n"]) == [1, 2]
    assert frame["note"][0] == "John Wells left"
