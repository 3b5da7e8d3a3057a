import csv
import datetime
import decimal
import gzip
import io
import json
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import pandas
import pyarrow
import pytest
from pyarrow import parquet

import astral_allennlp
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.deploy.bulk import job, journal
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.opening import open_backend
from tests import ROOT, run_astral

FIXTURES = ROOT / "fixtures"
MODEL = str(FIXTURES / "archives/lite.tar.gz")
TEXT = "Amara Lindgren flew to Oslo."
load_once = cache(open_backend)


@pytest.fixture(autouse=True)
def one_backend(monkeypatch):
    monkeypatch.setattr("astral_allennlp.loading.open_backend", load_once)


@pytest.fixture
def tag(astral):
    """Writes the files, runs the command, and returns the records that it printed."""

    def run(*arguments, **files):
        for name, content in files.items():
            write(name.replace("_", "."), content)
        printed = astral("tag", "--model", MODEL, *arguments).stdout
        return list(map(json.loads, printed.splitlines()))

    return run


def write(name, content):
    content = content.encode() if isinstance(content, str) else content
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)


def records_in(name):
    return list(map(json.loads, Path(name).read_bytes().splitlines()))


def test_a_string_gives_the_record_that_python_does(tag):
    expected = astral_allennlp.load(MODEL)(TEXT).to_dict()
    assert tag("--text", TEXT) == [expected] and expected["entities"]


def test_a_folder_gives_a_record_for_each_text_file_in_order(astral):
    names = ["in/a/z.TXT", "in/b.md", "in/c.txt.gz"]
    for name in [*reversed(names), "in/picture.png", "in/.git/HEAD.txt"]:
        write(name, f"\ufeff{name}\r\nend")
    result = astral("tag", "--model", MODEL, "in")
    assert "1 file left out" in result.stderr and "in/picture.png" in result.stderr
    records = map(json.loads, result.stdout.splitlines())
    assert [(r["path"], r["text"]) for r in records] == [(n, f"{n}\r\nend") for n in names]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,body,tokens\n1,"Ana, in\nOslo",x\n2,,y\n'),
        ("a.csv.gz", '\ufeffExport\r\n\r\nid;body;tokens\r\n1;"Ana, in\nOslo";x\r\n\r\n2;;y'),
        ("a.csv", 'Body,,\nid,body,tokens\n1,"Ana, in\nOslo",x\n2,,y\n'),
        ("a.tsv", 'id\tbody\ttokens\n1\t"Ana, in\nOslo"\tx\n2\t\ty\n'),
    ],
)
def test_a_table_as_people_save_it_passes_its_columns_through(tag, name, content):
    write(name, content)
    first, second = tag(name, "--text-column", "BODY")
    assert (first["id"], first["tokens"], first["text"]) == ("1", "x", "Ana, in\nOslo")
    assert (second["body"], second["entities"]) == ("", [])


def test_in_a_table_of_one_column_a_blank_line_is_a_row_and_a_comma_is_text(tag):
    records = tag("a.csv", a_csv="Title\n\ntext\nAna\n\nBo, and Cy\n\n")
    assert [record["text"] for record in records] == ["Ana", "", "Bo, and Cy"]


@pytest.mark.parametrize(
    "texts", [['"Hi" he said', "Bo"], ['"Hi he said', 'Bo is 6 foot 2"'], ['"Hi', "Bo", "Cy"]]
)
def test_a_quotation_mark_in_a_plain_tsv_is_text(tag, texts):
    content = 'id\ttext\t"x" y\n' + "".join(f"1\t{text}\tz\n" for text in texts)
    assert [record["text"] for record in tag("a.tsv", a_tsv=content)] == texts


def test_a_row_that_holds_the_name_of_the_column_is_not_taken_for_the_header(tag):
    with pytest.raises(AstralError, match="no column 'text'"):
        tag("a.csv", a_csv="id,body,kind\n1,Ana left,email\n2,Bo left,text\n3,Cy left,email")


def test_a_number_names_the_column_of_a_table_with_no_header(tag):
    records = tag("a.tsv", "--text-column", "2", a_tsv="ok\tAna left Lima.\nok\tOmar stayed.")
    assert [(each["1"], each["2"]) for each in records] == [
        ("ok", "Ana left Lima."),
        ("ok", "Omar stayed."),
    ]


def test_parquet_under_another_name_is_refused_with_advice_that_works(tag):
    parquet.write_table(pyarrow.table([["Ana"], [1], [2]], ["text", "n", "n"]), "a.csv")
    with pytest.raises(AstralError, match="this is Parquet; add --format parquet"):
        tag("a.csv")
    tag("a.csv", "--format", "parquet", "-o", "out.parquet")
    assert parquet.read_table("out.parquet").select(["n", "n.1"]).to_pylist() == [
        {"n": 1, "n.1": 2}
    ]


def test_a_file_of_an_unknown_kind_is_refused_with_advice_that_works(tag):
    with pytest.raises(AstralError, match="Add --format text"):
        tag("a.log", a_log="Ana left Lima at noon.\nBo stayed.")
    assert len(tag("a.log", "--format", "text")) == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "Ana B-XYZ\nleft O\n"),
        ("a.txt", "Ana\tB-XYZ\nleft\tO\n"),
        ("a.csv", "word,tag\nAna,B-XYZ\nleft,O\n"),
        ("a.json", '[\n{"text": "Ana left"}\n]'),
        ("a.json", '[{"id": 1, "data": {"text": "Ana left"}, "predictions": []}]'),
        ("a.json", '{"text": "Ana left"}\n'),
        ("a.jsonl", '{"tokens": ["Ana", "left"], "ner_tags": ["B-XYZ", "O"]}'),
    ],
)
def test_labelled_files_and_json_are_read_for_their_words(tag, name, content):
    write(name, content)
    (record,) = tag(name)
    assert record["words"] == ["Ana", "left"] and "B-XYZ" not in record["tags"]


@pytest.mark.parametrize(
    ("given", "arguments", "texts"),
    [
        (b"Ana\nBo\n", [], ["Ana\nBo\n"]),
        (b"Ana\nBo\n", ["--format", "lines"], ["Ana", "Bo"]),
        (gzip.compress(b'{"text": "Ana"}\n{"text": "Bo"}'), ["-"], ["Ana", "Bo"]),
        (b"id,note\n1,Ana\n", ["-", "--text-column", "note"], ["Ana"]),
    ],
    ids=["text", "lines", "packed records", "table"],
)
def test_standard_input(given, arguments, texts):
    command = ["tag", "--model", MODEL, *arguments]
    printed = run_astral(command, given).stdout
    assert [json.loads(line)["text"] for line in printed.splitlines()] == texts


def test_a_bad_row_or_file_gets_an_error_record_and_the_rest_are_tagged(tag):
    files = {
        "a_txt": b"caf\xe9",
        "b_jsonl": '{"text": "Ana"}\n{"text": 5}\n',
        "c_csv": b'text\nBo\nx,y\nCy\n"never closed\nDi\n',
        "d_parquet": "not Parquet",
        "e_csv": "body\nEd\n",
        "f_csv": b"text\n" + b"Flo\n" * 5000 + b"d\xe9j\xe0\n",
    }
    names = [name.replace("_", ".") for name in files]
    with pytest.raises(AstralError, match=r"a\.txt:1: this is not UTF-8.* tagged: 6\."):
        tag(*names, "-o", "out.jsonl", **files)
    places = [r.get("text") or (r["path"], r.get("line")) for r in records_in("out.jsonl")]
    assert places == [
        *(("a.txt", 1), "Ana", ("b.jsonl", 2), "Bo", "x,y", "Cy"),
        *(("c.csv", 5), "Di", ("d.parquet", None), ("e.csv", None), ("f.csv", 5002)),
    ]
    assert tag("a.txt", "--encoding", "cp1252")[0]["text"] == "café"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (
            "a.csv -o out.csv",
            "Its columns are 'id', 'body'. Name the one to tag with --text-column",
        ),
        ("a.csv --text-column boddy -o out.csv", "Did you mean body"),
        ("missing.txt -o out.csv", "no such file or folder"),
        ("a.txt -o a.txt", "would overwrite a.txt"),
        (". -o a.txt", "would overwrite a.txt"),
        ("a.txt -o out.ods", "names no format"),
        ("a.txt --types PERSON -o out.csv", "no type PERSON"),
        ("a.txt --threshold high -o out.csv", "takes 0.5 or PER=0.5"),
        ("a.txt --rules contact -o out.csv", "bundled ones are: contacts"),
        ("a.txt --resume", "--resume needs -o"),
    ],
)
def test_a_mistake_in_the_command_is_refused_and_no_file_is_touched(tag, arguments, cause):
    with pytest.raises(AstralError, match=cause):
        tag(*arguments.split(), "--force", a_csv="id,body\n1,Ana", a_txt="Ana", out_csv="earlier")
    contents = sorted(path.read_text() for path in Path().iterdir())
    assert contents == ["Ana", "earlier", "id,body\n1,Ana"]


def test_cells_of_a_csv_stay_text(tag):
    tag("a.csv", "-o", "out.csv", a_csv=f"=id,n,text\n@x,-5,=SUM(A1)\n+1,-2+3,{TEXT}\n")
    header, first, second = csv.reader(io.StringIO(Path("out.csv").read_text()))
    assert header == ["'=id", "n", "text", "LOC", "MISC", "ORG", "PER", "entities"]
    assert (first[:3], second[:2]) == (["'@x", "-5", "'=SUM(A1)"], ["'+1", "'-2+3"])
    assert json.loads(second[-1]) == tag("--text", TEXT)[0]["entities"]


def test_parquet_keeps_the_types_of_its_columns(tag, monkeypatch):
    monkeypatch.setattr("astral_allennlp.deploy.bulk.parquet._GROUP_ROWS", 2)
    table = pyarrow.table(
        {
            "day": [datetime.date(2020, 1, day) for day in (1, 2, 3)],
            "price": [decimal.Decimal("1.10"), None, decimal.Decimal("3.30")],
            "small": pyarrow.array([1, 2, 3], pyarrow.int8()),
            "note": [None, "", TEXT],
        }
    )
    parquet.write_table(table, "a.parquet")
    tag("a.parquet", "--text-column", "note", "-o", "out.parquet")
    written = parquet.read_table("out.parquet")
    assert written.select(table.column_names).equals(table)
    assert written["entities"].to_pylist() == [[], [], tag("--text", TEXT)[0]["entities"]]
    assert tag("a.parquet", "--text-column", "note")[0]["day"] == "2020-01-01"


def test_a_table_from_pandas_keeps_its_index_and_its_large_whole_numbers(tag):
    numbers = pandas.array([2**60 + 1, None], "Int64")
    frame = pandas.DataFrame({"number": numbers, "text": ["Ana", "Bo"]}, index=["a", "b"])
    frame.to_parquet("a.parquet")
    tag("a.parquet", "-o", "out.parquet")
    pandas.testing.assert_frame_equal(pandas.read_parquet("out.parquet")[["number", "text"]], frame)


def test_parquet_holds_fields_of_mixed_types_as_text(tag):
    lines = '{"text": "\\ud83d", "a": 1, "b": 1, "c": {}}\n{"text": "", "a": [2], "b": 2.5}'
    tag("a.jsonl", "-o", "out.parquet", a_jsonl=lines)
    written = parquet.read_table("out.parquet").to_pydict()
    assert (written["a"], written["b"], written["c"]) == (["1", "[2]"], [1, 2.5], ["{}", None])


def test_other_outputs_hold_the_same_entities(tag, astral):
    (record,) = tag("--text", TEXT)
    for name in "out.json", "out.jsonl.gz", "out.txt", "out.conll":
        tag("--text", TEXT, "-o", name)
    assert json.loads(Path("out.json").read_text()) == [record]
    assert json.loads(gzip.decompress(Path("out.jsonl.gz").read_bytes())) == record
    assert Path("out.txt").read_text() == "[Amara Lindgren]PER flew to [Oslo]LOC.\n"
    (sentence,) = read_corpus("out.conll").documents[0].sentences
    assert [span.label for span in sentence.spans] == ["PER", "LOC"]
    assert not list(Path().glob(".*"))
    shown = astral("tag", "--model", MODEL, "--text", f"\x1b[2J {TEXT}", "--to", "text").stdout
    assert "\x1b" not in shown and "[Oslo]LOC" in shown


@pytest.fixture
def lines(tmp_path):
    sentences = read_corpus(FIXTURES / "sample/dev.conll").documents[0].sentences
    return [json.dumps({"text": " ".join(sentence.words)}) + "\n" for sentence in sentences]


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv.gz", "out.parquet"])
def test_resuming_after_a_torn_write_ends_with_the_same_bytes(tag, lines, monkeypatch, output):
    write("a.jsonl", "".join(["broken\n", *lines * 3]))
    monkeypatch.setattr(job, "_BATCH_CHARACTERS", 300)
    with pytest.raises(AstralError, match="a.jsonl:1: .* tagged: 1"):
        tag("a.jsonl", "-o", f"whole/{output}")

    def append(self, lines):
        content = b"".join(lines)
        is_torn = self.file.tell() > 0
        self.file.write(content[: len(content) // 2] if is_torn else content)
        if is_torn:
            raise MemoryError

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(journal.Journal, "append", append)
        tag("a.jsonl", "-o", output)
    with pytest.raises(AstralError, match="begun with other input files, options or model"):
        tag("a.jsonl", "-o", output, "--resume", "--threshold", "0.9")
    with pytest.raises(AstralError, match="a.jsonl:1: .* tagged: 1"):
        tag("a.jsonl", "-o", output, "--resume")
    assert Path(output).read_bytes() == Path("whole", output).read_bytes()
    assert not list(Path().glob(".*"))


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for processes in /proc")
def test_workers_die_with_a_killed_parent_and_the_job_resumes(tag, lines):
    write("a.jsonl", "".join(lines * (160_000 // len("".join(lines)))))
    tag("a.jsonl", "-o", "whole.jsonl")
    command = [Path(sys.executable).with_name("astral"), "tag", "--model", MODEL, "a.jsonl"]
    output, deadline = Path("out.jsonl"), time.monotonic() + 200
    begun = Path(".out.jsonl.unfinished/records.jsonl")

    def wait_until(condition):
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    with subprocess.Popen([*command, "-o", output, "--workers", "2"]) as parent:
        wait_until(lambda: parent.poll() is not None or begun.exists() and begun.stat().st_size)
        children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
        parent.kill()
    assert not output.exists()
    assert len(children) >= 2 and begun.stat().st_size < Path("whole.jsonl").stat().st_size
    wait_until(lambda: not any(map(is_running, children)))
    tag("a.jsonl", "-o", output.name, "--resume")
    assert output.read_bytes() == Path("whole.jsonl").read_bytes()


def is_running(process):
    try:
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False


def test_a_labelled_corpus_is_parsed_once_though_it_is_measured_first(tag, monkeypatch):
    parsed = []

    def read_and_count(path, options):
        parsed.append(path.name)
        return read_corpus(path, options)

    monkeypatch.setattr("astral_allennlp.corpus.reading.read_corpus", read_and_count)
    records = tag("a.conll", "b.txt", "a.conll", a_conll="Ana B-PER\nleft O\n", b_txt="Bo")
    assert [record["text"] for record in records] == ["Ana left", "Bo", "Ana left"]
    assert parsed == ["a.conll", "a.conll"]  # once for each time that it is named
