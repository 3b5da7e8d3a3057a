import json
import random

import pandas
import pytest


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
        ("Mr J. Wells, or John\nWells", "Mr J. [PER], or [PER]"),
        ("John Wells Ana Wells", "[PER] [PER]"),
        ("我见了安娜。", "我见了[PER]。"),
        ("", ""),
    ],
)
def test_names_doubtful_words_and_other_mentions_are_hidden(build, text, expected):
    assert build(redact=True, line_breaks="join")(text).text == expected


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
