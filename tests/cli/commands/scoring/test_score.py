import json
import subprocess
import sys

import pytest

from astral_allennlp.errors import AstralError
from tests import run_astral

GOLD = "Ana B-PER\nleft O\nLima B-LOC\n\nBo B-PER\nLee I-PER\nwon O\n"
GUESS = GOLD.replace("I-PER", "O")


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(gold, prediction, *options):
        for name, content in {"gold": gold, "pred": prediction}.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = ["score", "gold", "pred", *options]
        result = run_astral(arguments)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in options else result

    return run


@pytest.mark.parametrize(
    ("name", "found", "correct", "f1"),
    [("arcada", 787, 373, 39.98), ("mic-cis.txt", 891, 365, 37.06), ("uh_ritual", 617, 355, 41.86)],
)
def test_the_published_wnut_17_results_are_reproduced(score, shared_data, name, found, correct, f1):
    gold = (shared_data / "wnut17" / "emerging.test.annotated").read_bytes()
    result = score(gold, (shared_data / "wnut17" / "submissions" / name).read_bytes(), "--json")
    assert (result["predicted"], result["correct"]) == (found, correct)
    assert round(100 * result["f1"], 2) == f1


def test_json_holds_shares_counts_and_kinds_of_error(score, tmp_path):
    (tmp_path / "train").write_text("Lima B-LOC\n")
    result = score(GOLD, GUESS, "--json", "--train", "train")
    assert [result[key] for key in ("precision", "recall", "f1")] == pytest.approx([2 / 3] * 3)
    assert {label: each["f1"] for label, each in result["types"].items()} == {"LOC": 1, "PER": 0.5}
    low, high = result["intervals"]["f1"]
    assert 0 < low < 0.05 and 0.95 < high < 1  # two sentences show next to nothing
    assert result["per_word"]["recall"] == 3 / 4
    assert (result["seen"]["recall"], result["unseen"]["recall"]) == (1, 1 / 2)
    assert {kind for kind, count in result["errors"].items() if count} == {"wrong_boundary"}


def test_predictions_are_read_with_their_scores(score):
    words = ["Ana", "left", "Lima", "Bo", "Lee", "won"]
    record = {
        "text": " ".join(words),
        "words": words,
        "tags": ["B-PER", "O", "B-ORG", "O", "O", "O"],
        "entities": [{"token_start": 0, "score": 0.75}, {"token_start": 2, "score": 0.5}],
    }
    result = score(GOLD, json.dumps(record), "--all-types")
    # (0.25 + 0.5) / 2
    assert "Expected calibration error: 37.50" in result.stdout
    assert "pred has types that gold lacks, which score 0: 'ORG'" in result.stderr


def test_the_table_shows_every_label_whole_and_as_written(score):
    label = "[bold]:smile:" + "x" * 100
    rows = score(GOLD.replace("LOC", label), GUESS.replace("LOC", label)).stdout.splitlines()
    cells = {row.split()[0]: row.split()[1:4] for row in rows if row.strip()}
    assert cells[label] == ["100.00"] * 3
    assert cells["Overall"] == ["66.67"] * 3
    assert rows[-1].endswith("2 sentences, which is too few to say much.")


def test_files_that_do_not_line_up_are_refused_with_both_lines(score):
    with pytest.raises(AstralError, match="pred:7 has 'won', but gold:6 has 'Lee won'"):
        score(GOLD, "\n" + GOLD.replace("Lee I-PER\n", ""))


def test_a_record_is_named_by_its_own_line(score):
    records = [["Ana", "left", "Lima"], ["Bo", "won"]]
    lines = [json.dumps({"tokens": words, "ner_tags": ["O"] * len(words)}) for words in records]
    with pytest.raises(AstralError, match="pred:2 has 'won', but gold:6 "):
        score(GOLD, "\n".join(lines))


def test_an_error_record_is_named_when_it_leaves_a_gap(score):
    tagged = {
        "text": "Bo Lee won",
        "words": ["Bo", "Lee", "won"],
        "tags": ["O"] * 3,
        "entities": [],
    }
    with pytest.raises(AstralError, match="(?s)don't line up.*pred:1: error records.*broken"):
        score(GOLD, '{"error": "broken", "line": 1}\n' + json.dumps(tagged))


def test_an_entity_whose_edge_is_unknown_counts_neither_way(score):
    result = score(GOLD.replace("Lee I-PER", "Lee ?"), GOLD, "--json")
    assert (result["gold"], result["predicted"], result["f1"]) == (2, 2, 1)


def test_raw_text_with_character_spans_is_scored_against_columns(score):
    record = {"text": "Ana  left Lima\nBo Lee won", "label": [[0, 3, "PER"], [15, 21, "PER"]]}
    result = score(GOLD, json.dumps(record), "--json")
    assert (result["precision"], result["recall"]) == (1, 2 / 3)


def test_one_file_may_hold_both_the_gold_and_the_predicted_tags(score):
    both = "Ana B-PER B-PER\nleft O O\nLima B-LOC O\n"
    result = score(both, both, "--json", "--tag-column", "2", "--pred-tag-column", "3")
    assert (result["precision"], result["recall"]) == (1, 1 / 2)
    assert "--pred-tag-column" in score(both, both, "--tag-column", "2").stderr


@pytest.mark.parametrize(
    ("encoding", "options"), [("cp1252", []), ("utf-8", ["--pred-encoding", "utf-8"])]
)
def test_predictions_have_the_gold_encoding_unless_told_otherwise(score, encoding, options):
    text = "José B-PER\n"
    options = ["--json", "--encoding", "cp1252", *options]
    result = score(text.encode("cp1252"), text.encode(encoding), *options)
    assert (result["f1"], result["warnings"]) == (1, [])


def test_judging_imports_no_torch(tmp_path):
    (gold := tmp_path / "gold").write_text('{"text": "Ana left.", "label": [[0, 3, "PER"]]}')
    program = """
import sys
from astral_allennlp.cli.main import build_app
gold, page = sys.argv[1:]
for arguments in ["score"], ["compare", gold], ["report", "-o", page]:
    build_app()([*arguments, gold, gold], standalone_mode=False)
assert {"spacy", "torch", "allennlp"} & set(sys.modules) == {"spacy"}
"""
    subprocess.run([sys.executable, "-c", program, gold, tmp_path / "page.html"], check=True)


def test_only_the_outermost_entities_are_scored_and_the_rest_are_counted(score):
    def record(*entities):
        return json.dumps({"text": "Bank of Peru", "entities": entities})

    bank, peru = [0, 12, "ORG"], [8, 12, "LOC"]
    result = score(record(bank, peru, [0, 4, "MISC"]), record(bank, peru), "--json")
    assert (result["gold"], result["predicted"], result["correct"]) == (1, 1, 1)
    of_gold, of_prediction = result["warnings"]
    assert of_gold.startswith("gold has 2 nested entities, not scored")
    assert of_prediction.startswith("pred has 1 nested entity, not scored")


NESTED = (
    "word tag nested_tag_1\nBank B-ORG O\nof I-ORG O\nPeru I-ORG B-LOC\nleft O O\nLima B-LOC O\n"
)


def test_a_missed_inner_entity_costs_only_with_nested_and_is_otherwise_warned_of(score):
    guess = NESTED.replace("I-ORG B-LOC", "I-ORG O")
    flat, nested = (score(NESTED, guess, "--json", *flag) for flag in ((), ("--nested",)))
    assert flat["f1"] == 1 and "inner" not in flat
    assert "gold has 1 nested entity, not scored. --nested scores every span." in flat["warnings"]
    assert (nested["f1"], nested["errors"]["missed"], nested["per_word"]["f1"]) == (0.8, 1, 1)
    assert (nested["outer"]["recall"], nested["inner"]["recall"]) == (1, 0)
    assert "Inner" in score(NESTED, guess, "--nested").stdout


def test_an_inner_entity_counts_though_its_outer_one_is_missed_and_the_parts_sum_up(score):
    guess = "word tag nested_tag_1\nBank O O\nof O O\nPeru B-LOC O\nleft B-X O\nLima I-X B-PER\n"
    result = score(NESTED, guess, "--json", "--nested", "--all-types")
    parts = [
        [result[part][key] for key in ("gold", "predicted", "correct")]
        for part in ("outer", "inner")
    ]
    assert parts == [[2, 1, 0], [1, 2, 1]]


def test_compare_sees_a_lead_in_inner_entities_only_with_nested(score, astral):
    score(NESTED, NESTED.replace("I-ORG B-LOC", "I-ORG O"))
    for flag, lead in ((), 0), (("--nested",), 0.2):
        result = json.loads(astral("compare", "gold", "gold", "pred", "--json", *flag).stdout)
        assert result["difference"] == pytest.approx(lead)


def test_the_order_of_two_types_on_one_span_changes_no_nested_score(score):
    spans = [[0, 4, "ORG"], [0, 4, "LOC"]]
    gold, guess = (
        json.dumps({"text": "Lima won", "entities": each}) for each in (spans, spans[::-1])
    )
    result = score(gold, guess, "--json", "--nested")
    assert result["f1"] == result["per_word"]["f1"] == result["inner"]["f1"] == 1


def test_types_that_gold_does_not_label_are_set_apart_and_named(score, tmp_path):
    guess = GOLD.replace("won O", "won B-DATE")
    result = score(GOLD, guess, "--json")
    assert (result["f1"], list(result["types"]), result["set_apart"]) == (
        1,
        ["LOC", "PER"],
        {"DATE": 1},
    )
    assert not any(result["errors"].values()) and "1 of 'DATE'" in result["warnings"][0]
    (tmp_path / "train").write_text("Monday B-DATE\n")
    for labelled in ["--all-types"], ["--train", "train"]:
        assert score(GOLD, guess, "--json", *labelled)["precision"] == 3 / 4


def test_a_prediction_with_the_gold_files_columns_is_read_as_that_was(score):
    def columns(first, second):
        words = ["Bank", "of", "Peru", "left", "Lima", "for", "Oslo"]
        return "\n".join(map(" ".join, zip(words, first.split(), second.split(), strict=True)))

    outer = "B-ORG I-ORG I-ORG O B-ORG O B-LOC"
    gold = columns(outer, "O O B-LOC O B-LOC O O")
    # Alone, each of these would pass for gold tags beside a prediction.
    for guess in gold.replace("ORG", "LOC"), columns(outer, "O " * 7):
        assert score(gold, guess, "--json", "--nested")["correct"] == 3
    beside = columns(outer, "B-ORG I-ORG I-ORG O O O B-ORG")
    assert score(gold, beside, "--json", "--nested")["correct"] == 1
