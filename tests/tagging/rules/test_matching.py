import json
import random
import re
from types import SimpleNamespace

import pytest
import spacy

from astral_allennlp import AstralError
from astral_allennlp.tagging.rules import timed_regex
from astral_allennlp.text.phrases import PhraseMatcher


@pytest.fixture
def with_rules(build, tmp_path):
    def tagger(content, name="rules.csv", **options):
        if isinstance(content, list):
            content, name = "\n".join(map(json.dumps, content)), "rules.jsonl"
        (tmp_path / name).write_bytes(content.encode())
        return build(rules=tmp_path / name, **options)

    return tagger


@pytest.mark.parametrize(
    "content",
    [
        "label,pattern,regex\nDRUG,vitamin C,\nID,\\d+-\\d+,true\n",
        "\ufeffRules\r\n\r\nPattern;Label;Regex\r\nvitamin C;DRUG;FALSE\r\n\r\n\\d+-\\d+;ID;TRUE",
        "label\tpattern\tregex\nDRUG\tvitamin C\n\t\t\nID\t\\d+-\\d+\ttrue\n",
    ],
)
def test_phrases_match_whole_words_and_regexes_match_characters(with_rules, found, content):
    tagger = with_rules(content)
    result = tagger("A multivitamin C, vitamin  C-rich, vitamin Cs, ref12-34x in Oslo")
    assert found(result) == [("vitamin  C", "DRUG"), ("12-34", "ID"), ("Oslo", "LOC")]
    words = [result.words[e.token_start : e.token_end] for e in result.entities]
    assert words == [("vitamin", "C-rich"), ("ref12-34x",), ("Oslo",)]
    assert tagger.labels == ("DRUG", "ID", "LOC", "ORG", "PER")


@pytest.mark.parametrize(
    ("rule", "options", "expected"),
    [
        ("LOC,Peru", {}, [("Bank of Peru", "ORG")]),
        ("BANK,Bank of Peru", {}, [("Bank of Peru", "BANK")]),
        ("BANK,Bank of Peru plc", {}, [("Bank of Peru plc", "BANK")]),
        ("BANK,Peru plc", {}, [("Bank of Peru", "ORG")]),
        ("LOC,Peru", {"threshold": 0.7}, [("Peru", "LOC")]),
        ("LOC,Peru", {"types": ["LOC"]}, [("Peru", "LOC")]),
        ("BANK,Bank of Peru", {"types": ["ORG"]}, []),
        ("O,Bank of Peru", {}, []),
        ("O,Peru\nLOC,Peru", {"types": ["LOC"]}, []),
        ("O,Peru", {}, [("Bank of Peru", "ORG")]),
    ],
    ids=[
        *("inside", "equal", "around", "across", "under a threshold", "in an unwanted type"),
        *("an unwanted rule corrects", "O beats the model", "O beats a rule", "O inside a name"),
    ],
)
def test_the_longer_wins_and_a_rule_wins_a_tie(with_rules, found, rule, options, expected):
    assert found(with_rules(f"label,pattern\n{rule}", **options)("a Bank of Peru plc")) == expected


def test_entity_ruler_patterns_match_as_in_spacy(with_rules, found):
    patterns = [
        {"label": "A", "pattern": "Acme Corp", "id": "acme"},
        {"label": "B", "pattern": [{"LOWER": "san"}, {"LOWER": "jose"}]},
        {"label": "C", "pattern": [{"ORTH": "No."}, {"LIKE_NUM": True, "OP": "+"}]},
        {"label": "F", "pattern": [{"LOWER": "10"}, {"LOWER": "mg"}]},
        {"label": "D", "pattern": [{"TEXT": {"REGEX": "^v\\d$"}}]},
        {"label": "E", "pattern": [{"LOWER": {"IN": ["red", "blue"]}}, {"IS_TITLE": True}]},
    ]
    text = "Acme Corp of SAN Jose sold 10mg, v2 and v22 of the red Fox, no acme corp or red hen."
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    expected = [(entity.text, entity.label_) for entity in nlp(text).ents]
    assert found(with_rules(patterns)(text)) == expected and len(expected) == 5


@pytest.mark.parametrize(
    "content",
    [
        "label,pattern,regex\nX,(a|aa)+$,true",
        [{"label": "X", "pattern": [{"TEXT": {"REGEX": "(a|aa)+$"}}]}],
        [{"label": "X", "pattern": [{"TEXT": {"REGEX": {"IN": ["(a|aa)+$"]}}}]}],
    ],
)
def test_a_regex_that_runs_away_fails_its_text_and_no_other(with_rules, monkeypatch, content):
    monkeypatch.setattr(timed_regex, "TIME_LIMIT", 0.05)
    tagger = with_rules(content)
    first, second = tagger.try_to_tag([tagger.read("a" * 80 + "b"), tagger.read("Oslo")])
    assert re.search(r"rules\.\w+:\d took over", str(first)) and second.entities
    with pytest.raises(AstralError, match=r"texts\[1\]: the regex"):
        list(tagger.pipe(["Oslo", "a" * 80 + "b"]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("label,pattern,regex\nX,ok,\nX,(a,true", "rules.csv:3: this is not a regular expression"),
        ("label,pattern,regex\nX,Acme, Inc.", "rules.csv:2: regex must be true or empty"),
        ("label,pattern\nX,Acme, Inc.", "rules.csv:2: the row has 3 cells"),
        ("label,pattern\n,Acme", "rules.csv:2: the label must name a type"),
        ("label,pattern\nX, ", "rules.csv:2: the pattern is empty"),
        ("label,patern\nX,Acme", "no column 'pattern'. Did you mean patern"),
        ("label,pattern\n\n", "rules.csv: there are no rules"),
        ("Acme\nGlobex", "give its type too: TYPE="),
        *(
            ([{"label": "X", "pattern": [token]}], f"rules.jsonl:1: .* never match: .*{cause}")
            for token, cause in [
                ({"ENT_TYPE": "PER"}, "no ENT_TYPE"),
                ({"is_sent_start": True}, "no IS_SENT_START"),
                ({"TEXT": {"REGEX": "^New York$"}}, "holds a space"),
                ({"LOWER": {"REGEX": {"IN": [r"\d+\s+mg"]}}}, "holds a space"),
                ({"LOWER": {"IN": ["oslo", "new york"]}}, "holds a space"),
                ({"LOWER": "Oslo", "OP": "+"}, "has a capital"),
            ]
        ),
        ([{"label": "X"}], "rules.jsonl:1: expected a rule"),
        ([{"label": "X", "pattern": [{"POS": "NOUN"}]}], "rules.jsonl:1: spaCy cannot run"),
        ([{"label": "X", "pattern": ["a"]}], "rules.jsonl:1: spaCy cannot run"),
    ],
)
def test_a_bad_rule_is_named_by_file_and_line(with_rules, content, cause):
    with pytest.raises(AstralError, match=cause):
        with_rules(content)


def test_entity_ruler_patterns_may_be_one_json_array(with_rules, found):
    content = json.dumps([{"label": "A", "pattern": "Acme"}], indent=2)
    assert found(with_rules(content, "rules.json")("Acme")) == [("Acme", "A")]


def test_a_token_regex_in_which_a_space_is_optional_is_taken(with_rules, found):
    tagger = with_rules([{"label": "X", "pattern": [{"TEXT": {"REGEX": r"^v\s?[^ ]\d ?$"}}]}])
    assert found(tagger("a v12")) == [("v12", "X")]


def test_token_patterns_that_spell_words_match_spacys_tokens(with_rules, found):
    spellings = [["apple"], ["can", "not"], ["do", "n't"], ["10", "mg"], ["u.s."], ["red", "-"]]
    patterns = [{"label": "A", "pattern": [{"LOWER": word} for word in each]} for each in spellings]
    patterns.append({"label": "B", "pattern": [{"ORTH": "Acme"}, {"ORTH": "Corp"}]})
    pieces = "bob@apple.com Apple apple's cannot can not don't 10mg U.S. red-hot Acme Corp x/apple"
    rng, tagger, nlp = random.Random(0), with_rules(patterns), spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    for _ in range(100):
        words = rng.choices(pieces.split(), k=12)
        text = "".join(word + rng.choice([" ", " ", " ", ", ", "  ", "\n"]) for word in words)
        assert found(tagger(text)) == [(entity.text, entity.label_) for entity in nlp(text).ents]


def test_a_token_that_spacy_would_split_matches_its_parts(with_rules, found):
    patterns = [{"label": "A", "pattern": [{"LOWER": each}]} for each in ("big apple", "e-mail")]
    assert found(with_rules(patterns)("a Big Apple e-mail")) == [
        ("Big Apple", "A"),
        ("e-mail", "A"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "aspirin\nAcme, Inc."),
        ("a.csv", '\ufeffaspirin,\r\n,\r\n"Acme, Inc.",\r\n'),
        ("a.json", '["aspirin", "Acme, Inc."]'),
    ],
)
def test_a_list_takes_its_type_from_the_option(build, found, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    text = "ASPIRIN or aspirin from Acme, Inc."
    expected = [("ASPIRIN", "DRUG"), ("aspirin", "DRUG"), ("Acme, Inc.", "DRUG")]
    assert found(build(rules=f"DRUG={path}")(text)) == expected[1:]
    assert found(build(rules=f"ignore-case:DRUG={path}")(text)) == expected


def test_a_table_given_as_a_list_is_refused(build, tmp_path):
    (path := tmp_path / "a.csv").write_text("label,pattern\nX,Acme")
    with pytest.raises(AstralError, match="a.csv:1: this file has its own labels"):
        build(rules=f"DRUG={path}")


def test_case_is_ignored_in_phrases_and_regexes_alike(build, found, tmp_path):
    (path := tmp_path / "a=b.csv").write_text("label,pattern,regex\nA,Acme,\nB,no-\\d,true")
    assert found(build(rules=f"ignore-case:{path}")("ACME NO-1")) == [("ACME", "A"), ("NO-1", "B")]


def test_entity_ruler_patterns_may_be_one_array(with_rules, found):
    content = json.dumps([{"label": "A", "pattern": "Acme"}], indent=2)
    assert found(with_rules(content, "rules.json")("Acme")) == [("Acme", "A")]


def test_a_regex_is_not_charged_for_the_time_of_other_threads():
    limits = []

    def search(text, timeout):
        limits.append(timeout)
        if timeout < 3:  # the process has spent this much, and this thread next to nothing
            raise TimeoutError
        return text

    timed = timed_regex.TimedRegex("a", "rules.csv:2")
    timed._compiled = SimpleNamespace(search=search)
    assert timed.search("") and limits == [1, 2, 4]


def test_the_personal_rules_tag_without_hiding(build, found):
    result = build(rules="personal")("John Wells, 12 Mill Lane, Oslo. MRN: 00482913")
    assert found(result) == [
        ("John Wells", "PER"),
        ("12 Mill Lane, Oslo", "ADDRESS"),
        ("00482913", "ID"),
    ]


def test_a_phrase_with_two_types_keeps_the_first_and_warns(with_rules, found, caplog):
    tagger = with_rules("label,pattern\nA,Acme\nB,Acme\nA,Acme")
    assert "rules.csv:3: an earlier rule" in caplog.text
    assert found(tagger("Acme")) == [("Acme", "A")]


@pytest.mark.parametrize(
    ("label", "written"),
    [
        *(("EMAIL", each) for each in ("a.b+c@mail.example.co.uk", "o'neil@example.org")),
        *(("URL", each) for each in ("https://example.org/a?b=1&c=2#d", "www.example.org/")),
        ("URL", "http://example.org/wiki/Lima_(city)"),
        *(("PHONE", each) for each in ("+44 20 7946 0958", "+1 (415) 555-0132", "+4722334455")),
        *(("PHONE", each) for each in ("(415) 555-0132", "415-555-0132", "415.555.0132")),
        *(("PHONE", each) for each in ("020 7946 0958", "07700 900123", "01 23 45 67 89")),
        ("PHONE", "415 555 0132"),
    ],
)
@pytest.mark.parametrize("frame", ["Use {}.", "(see {}), then", "<{}>", "“{}”, she said"])
def test_the_bundled_rules_find_contacts_without_the_punctuation_around(
    build, found, label, written, frame
):
    assert found(build(rules="contacts")(frame.format(written))) == [(written, label)]


def test_the_bundled_rules_leave_other_numbers_alone(build, found):
    text = "On 2021-03-04 or 04.03.2021 at 09:30, @ana paid 1,234,567.89 (+3.5%) for 10.0.0.1."
    assert found(build(rules="contacts")(f"{text} In 1990-2000, 01-02-2020 10:30.")) == []


@pytest.mark.parametrize("piece", ["a", "a.", "a@", "1 ", "+1", "www.", "http://a(", "0", "a-"])
def test_the_bundled_rules_never_run_away(build, piece):
    tagger = build(rules="contacts")
    assert tagger([(piece * 20_000).replace(" ", "-")]).words


def test_phrases_are_found_wherever_enumeration_finds_them():
    rng = random.Random(0)
    for _ in range(50):
        phrases = {" ".join(rng.choices("abc", k=rng.randint(1, 3))) for _ in range(6)}
        text, matcher = " ".join(rng.choices("abc", k=12)), PhraseMatcher()
        for phrase in phrases:
            matcher.add(phrase, phrase)
        places = ((start, end) for start in range(len(text)) for end in range(len(text) + 1))
        expected = [(a, b, text[a:b]) for a, b in places if text[a:b] in phrases]
        assert list(matcher.find(text)) == expected


@pytest.mark.parametrize(
    ("phrase", "text"),
    [("北京", "我在北京工作"), ("José", "ask Jose\u0301."), ("O'Neil", "O’Neil")],
)
def test_a_phrase_matches_in_unspaced_text_and_however_it_is_typed(phrase, text):
    matcher = PhraseMatcher()
    matcher.add(phrase, "found")
    assert [value for *_, value in matcher.find(text)] == ["found"]
