import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.encoders.encoder import DocumentEncoder
from astral_allennlp.errors import AstralError
from tests import ROOT

FIXTURES = ROOT / "fixtures"
POOL = FIXTURES / "sample/unlabelled.jsonl"
TEXTS = {record["id"]: record["text"] for record in map(json.loads, POOL.read_text().splitlines())}
SENTENCES = 10


@pytest.fixture
def suggest(astral):
    def run(*arguments, model="lite"):
        archive = FIXTURES / f"archives/{model}.tar.gz"
        return astral("suggest", *map(str, arguments), "--model", str(archive)).output

    return run


def records(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def test_each_suggestion_is_a_task_for_prodigy_that_says_where_it_came_from(suggest):
    assert "Wrote 4 to a.jsonl, as prodigy" in suggest(POOL, "-n", 4, "-o", "a.jsonl")
    tasks = records("a.jsonl")
    assert len({task["text"] for task in tasks}) == 4 and any(task["spans"] for task in tasks)
    for task in tasks:
        assert task["astral_source"] == f"{POOL}:{task['id']}"
        assert TEXTS[task["id"]].startswith(task["text"], task["astral_start"])
        for span in task["spans"]:
            first, last = (task["tokens"][span[key]] for key in ("token_start", "token_end"))
            assert (first["start"], last["end"]) == (span["start"], span["end"])

    suggest(POOL, "-n", 6, "-o", "b.jsonl")
    assert records("b.jsonl")[:4] == tasks


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_suggestions_are_not_gold_even_from_a_pool_that_was_reviewed(suggest, name):
    reviewed = {"answer": "accept", "_input_hash": 1, "annotations": [{"result": []}]}
    pool = {"text": TEXTS[1], "entities": [[0, 5, "OLD"]], "tags": ["news"], **reviewed}
    Path("pool.jsonl").write_text(json.dumps(pool))
    suggest("pool.jsonl", "-n", 2, "-o", name)
    with pytest.raises(AstralError, match="no labelled sentences"):
        read_corpus(name)
    written = Path(name).read_text()
    assert '"tags": ["news"]' in written and "OLD" not in written and "_hash" not in written


def test_label_studio_gets_a_config_with_the_names_that_its_tasks_use(suggest):
    Path("rules.csv").write_text('label,pattern,regex\n"R&D ""lab""",Northgate Robotics,\n')
    assert "a.config.xml" in suggest(POOL, "-n", SENTENCES, "-o", "a.json", "--rules", "rules.csv")
    config = ElementTree.parse("a.config.xml")
    tasks = json.loads(Path("a.json").read_text())
    results = [result for task in tasks for result in task["predictions"][0]["result"]]
    names = config.find("Labels").get("name"), config.find("Text").get("name")
    assert {(result["from_name"], result["to_name"]) for result in results} == {names}
    found = {result["value"]["labels"][0] for result in results}
    assert 'R&D "lab"' in found and found <= {each.get("value") for each in config.iter("Label")}


def test_labelled_data_and_unreviewed_suggestions_are_excluded(suggest, corpus, tmp_path):
    data = corpus(train=["tickets are already scarce"], dev=["It rained in Lima/B-LOC"])
    suggest(POOL, "-n", 3, "-o", "round/a.json", "--exclude", data)
    excluded = "--exclude", data, "--exclude", "round"
    output = suggest(POOL, "-o", "b.jsonl", *excluded)
    assert "left out 4" in output and "the pool has only 6 of the 100" in output
    with pytest.raises(AstralError, match="Every sentence of the pool"):
        suggest(POOL, "-o", "c.jsonl", *excluded, "--exclude", "b.jsonl")


def test_a_second_round_reads_the_same_sample_and_encodes_none_of_it(suggest, monkeypatch):
    arguments = POOL, "-n", 1, "--max-words", 60
    assert re.search(
        r"the pool has 1\d\d words, so a sample of \d\d is",
        suggest(*arguments, "-o", "a.jsonl", "--force", model="astral"),
    )
    encoded, encode = [], DocumentEncoder.encode
    monkeypatch.setattr(
        DocumentEncoder, "encode", lambda *given: encoded.extend(given[1]) or encode(*given)
    )
    suggest(*arguments, "-o", "b.jsonl", "--exclude", "a.jsonl", model="astral")
    assert encoded == [["Ready", "."]]  # which loading a model always tags
    assert records("a.jsonl")[0]["text"] != records("b.jsonl")[0]["text"]


def test_chinese_for_doccano_warns_that_it_cannot_mark_suggestions(suggest):
    pool = FIXTURES / "sample_zh/unlabelled.jsonl"
    output = suggest(pool, "-n", 2, "-o", "a.jsonl", "--to", "doccano", model="he_sun")
    assert "they will read as gold" in output
    assert [task["text"] in pool.read_text() for task in records("a.jsonl")] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "pool.jsonl"], "would overwrite pool.jsonl"),
        (["-o", "old.jsonl", "--exclude", "old.jsonl"], "would overwrite .*old.jsonl"),
        (["-o", "old.jsonl"], "old.jsonl exists.*--force"),
        (["-o", "-"], "- is not a file"),
        (["-o", "a.xlsx"], "names no format"),
        (["-o", "a.jsonl", "--exclude", "lost"], "lost: there is no such file"),
        (["-o", "a.jsonl"], "pool.jsonl:2: the line is not one whole JSON record"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_written(suggest, arguments, cause):
    for name in "pool.jsonl", "old.jsonl":
        Path(name).write_text('{"text": "Ana left Lima."}\n{"text"\n')
    with pytest.raises(AstralError, match=cause):
        suggest("pool.jsonl", *arguments)
    assert [path.stat().st_size for path in Path().iterdir()] == [35, 35]
