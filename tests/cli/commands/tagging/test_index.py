# ruff: noqa: F811 - the fixtures that are imported are also named as arguments
import csv
import json
from pathlib import Path

import openpyxl
import pytest

from astral_allennlp import AstralError, index_files, tag_files
from astral_allennlp.deploy.bulk import indexing, job
from tests import run_astral
from tests.deploy.conftest import list_tagger  # noqa: F401
from tests.index.conftest import tagged  # noqa: F401


@pytest.fixture(autouse=True)
def loaded(list_tagger, tmp_path, monkeypatch):
    """The taggers that were loaded. Each finds Ana, Bo, Lima and Acme Labs."""
    taggers = []

    def load(path, device, precision=None, **options):
        taggers.append(list_tagger(**options))
        return taggers[-1]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(job, "StoredTagger", load)
    return taggers


def write_lines(*records):
    Path("in.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))


def read_lines():
    return list(map(json.loads, Path("out.jsonl").read_text().splitlines()))


def test_a_folder_gives_a_line_for_each_name():
    Path("case").mkdir()
    Path("case/a.txt").write_text("Ana left Lima.")
    Path("case/b.txt").write_text("Then Ana came.")
    result = run_astral(["index", "case", "-o", "out.jsonl", "--types", "PER"])
    assert "Wrote 1 name, from 2 mentions in 2 documents, to out.jsonl" in result.stderr
    mentions = [
        {"record": 0, "start": 0, "end": 3, "path": "case/a.txt"},
        {"record": 1, "start": 5, "end": 8, "path": "case/b.txt"},
    ]
    assert read_lines() == [
        {"name": "Ana", "label": "PER", "variants": ["Ana"], "mentions": mentions}
    ]
    assert sorted(path.name for path in Path().iterdir()) == ["case", "out.jsonl"]


def test_tagged_records_load_no_model_and_are_filtered_by_type_and_score(tagged, loaded):
    write_lines(tagged("[Cy Wells|PER|0.9], [Di|PER|0.4] and [Oslo|LOC]"), tagged("Ana left."))
    names = index_files("in.jsonl", "out.jsonl", types="PER", threshold=0.5)
    assert ([name.name for name in names], loaded) == (["Cy Wells"], [])


def test_only_the_records_without_entities_are_tagged_and_all_keep_their_places(tagged, loaded):
    tweet = {"text": "Bo rang.", "entities": {"hashtags": []}}
    write_lines(tagged("[Cy] " + "x " * 20_000), {"text": "Ana left."}, tagged("[Di]"), tweet)
    names = index_files("in.jsonl", "out.jsonl")
    assert {n.name: n.mentions[0].record for n in names} == {"Cy": 0, "Ana": 1, "Di": 2, "Bo": 3}
    assert [tagger.backend.seen for tagger in loaded] == [["Ana left .", "Bo rang ."]]


def test_the_tables_of_astral_tag_are_indexed_as_they_are(loaded):
    write_lines({"text": "- Ana left Lima."}, {"text": "Nobody came."})
    for table in ("tagged.csv", "tagged.parquet"):
        run_astral(["tag", "in.jsonl", "-o", table])
        loaded.clear()
        names = index_files(table, "out.jsonl", force=True)
        assert ([(n.name, n.mentions[0].start) for n in names], loaded) == (
            [("Ana", 2), ("Lima", 11)],
            [],
        )


@pytest.mark.parametrize("columns", [["note"], ["note", "subject"]])
def test_a_tables_columns_are_tagged_once_whether_by_this_command_or_before_it(loaded, columns):
    Path("in.csv").write_text("subject,note\nLima,Then Ana left.\nHello,Nobody came.\n")
    direct = index_files("in.csv", "out.jsonl", text_column=columns)
    tag_files("in.csv", "tagged.csv", text_column=columns)
    loaded.clear()
    later = index_files("tagged.csv", "out.csv", text_column=columns)
    found = [[(name.name, name.mentions[0].start) for name in names] for names in (direct, later)]
    assert (found, loaded) == ([[("Ana", 5), ("Lima", 0)][: len(columns)]] * 2, [])


def test_a_mention_keeps_its_page_and_its_column(loaded):
    cy = {"start": 0, "end": 2, "label": "PER"}
    write_lines(
        {"path": "a.pdf", "text": "Cy", "entities": [cy | {"page": 3}]},
        {"subject": "Hi", "body": "Cy", "entities": [cy | {"column": "body"}]},
        {"subject": "Hi", "body": "Nobody", "entities": []},
    )
    index_files("in.jsonl", "out.jsonl")
    assert read_lines()[0]["mentions"] == [
        {"record": 0, "start": 0, "end": 2, "path": "a.pdf", "page": 3},
        {"record": 1, "start": 0, "end": 2, "path": "in.jsonl", "column": "body"},
    ]
    index_files("in.jsonl", "out.csv")
    assert "a.pdf (p. 3); in.jsonl, Hi" in Path("out.csv").read_text()
    assert loaded == []


def test_a_table_has_a_row_for_each_name_and_no_formula(tagged):
    write_lines(tagged("[Cy Wells] or [Wells]", id=7), tagged("[Wells] ran [=1+1|ORG]"))
    header = ["name", "label", "mentions", "documents", "variants", "found_in"]
    wells = ["Cy Wells", "PER", 3, 2, "Wells; Cy Wells", "in.jsonl, id 7; in.jsonl, line 2"]
    for output in ("out.csv", "out.xlsx"):
        run_astral(["index", "in.jsonl", "-o", output])
    rows = list(csv.reader(Path("out.csv").read_text().splitlines()))
    assert (rows[:2], rows[2][0]) == ([header, list(map(str, wells))], "'=1+1")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert list(map(list, sheet.values))[:2] == [header, wells]
    assert (sheet["A3"].value, sheet["A3"].data_type) == ("=1+1", "s")


def test_a_name_in_more_documents_than_a_cell_can_list_says_how_many_are_left_out(tagged):
    write_lines(*(tagged("[Cy]", path=f"{number:0998}") for number in range(40)))
    index_files("in.jsonl", "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active["F2"].value.endswith("031; and 8 more")


@pytest.mark.parametrize("output", ["out.html", "out.csv", "out.jsonl"])
def test_each_record_that_failed_is_listed_and_fails_the_command(tagged, output):
    Path("bad.txt").write_bytes(b"Ana \xff")
    outside = {"text": "Cy", "entities": [{"start": 0, "end": 9, "label": "PER"}]}
    moved = {"text": "Cy", "entities": [{"start": 0, "end": 2, "label": "PER", "text": "Di"}]}
    earlier = {"error": "it is a scan", "path": "scan.pdf"}
    write_lines(tagged("[Cy Wells]", error="a field"), earlier, outside, moved, {"note": 1})
    with pytest.raises(AstralError, match="bad.txt.*could not be tagged: 5"):
        run_astral(["index", "bad.txt", "in.jsonl", "-o", output])
    written = Path(output).read_text()
    for part in ("Cy Wells", "bad.txt", "scan.pdf", "it is a scan", "from 0 to 9", "is not at 0"):
        assert part in written
    assert "in.jsonl, line 5" in written


def test_aliases_are_applied_and_a_row_that_matches_nothing_is_pointed_out(tagged):
    write_lines(tagged("[Bob Wells] and [Robert Wells]"))
    Path("aliases.csv").write_text("variant,name\nBob Wells,Robert Wells\nBobb,Robert Wells\n")
    result = run_astral(["index", "in.jsonl", "-o", "out.jsonl", "--aliases", "aliases.csv"])
    assert [name["variants"] for name in read_lines()] == [["Bob Wells", "Robert Wells"]]
    assert "aliases.csv:3: no mention matches 'Bobb'" in result.stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["-o", "old.csv"], "old.csv.*--force"),
        (["-o", "in.jsonl", "--force"], "would overwrite in.jsonl"),
        (["-o", "old.csv", "--aliases", "old.csv", "--force"], "would overwrite old.csv"),
        (["-o", "out.pdf"], "cannot be written as out.pdf.*one of .html, .csv"),
        (["-o", "out.csv", "--redact"], "Leave out --redact"),
    ],
)
def test_a_mistake_is_refused_before_any_work(loaded, arguments, message):
    write_lines({"text": "Ana left."})
    Path("old.csv").write_text("variant,name\n")
    with pytest.raises(AstralError, match=message):
        run_astral(["index", "in.jsonl", *arguments])
    assert (loaded, Path("old.csv").read_text()) == ([], "variant,name\n")
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "old.csv"]


def test_a_run_that_was_stopped_goes_on_without_tagging_again(loaded, monkeypatch):
    def stop(*arguments):
        raise KeyboardInterrupt

    write_lines({"text": "Ana left."})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(indexing, "merge", stop)
        index_files("in.jsonl", "out.jsonl")
    assert not Path("out.jsonl").exists()
    assert [name.name for name in index_files("in.jsonl", "out.jsonl", resume=True)] == ["Ana"]
    assert len(loaded) == 1


def test_a_story_with_a_word_like_a_tag_is_not_taken_for_a_corpus():
    Path("story.txt").write_text("A CHANGE OF PLAN\n\nAna made a U-turn on Monday.")
    assert [name.name for name in index_files("story.txt", "out.jsonl")] == ["Ana"]
