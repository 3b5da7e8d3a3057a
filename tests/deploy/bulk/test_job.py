import csv
import io
import json
import os
import shutil
import signal
from pathlib import Path

import pandas
import pyarrow.parquet
import pytest

from astral_allennlp.deploy.bulk import job, journal
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.streaming import tag_json_lines
from tests import ROOT, run_astral

LINES = "".join(f'{{"id": {n}, "text": "Ana left Lima."}}\n' for n in range(10))
MAIL = "id,subject,text,tags\n1,To Bo,Ana left Lima.,x\n2,,Nothing.,y\n"


@pytest.fixture
def midway(monkeypatch):
    """Has something happen once, after the third record of a job has been written."""
    monkeypatch.setattr(job, "_BATCH_CHARACTERS", 1)
    append = journal.Journal.append

    def arrange(happen):
        calls = []

        def append_and_act(self, lines):
            append(self, lines)
            calls.append(lines)
            if len(calls) == 3:
                happen()

        monkeypatch.setattr(journal.Journal, "append", append_and_act)

    return arrange


def fill_the_disk():
    raise OSError(28, "No space left on device")


def test_several_text_columns_are_each_tagged(tag):
    first, second = tag("a.csv --text-column Subject --text-column text", a_csv=MAIL).records()
    assert list(first) == ["id", "subject", "text", "tags", "entities"]
    found = [(e["column"], first[e["column"]][e["start"] : e["end"]]) for e in first["entities"]]
    assert found == [("subject", "Bo"), ("text", "Ana"), ("text", "Lima")]
    assert (second["tags"], second["entities"]) == ("y", [])
    shown = tag("a.csv --text-column subject --text-column text --to text").stdout
    assert shown.startswith("subject: To [Bo]PER\ntext: [Ana]PER left [Lima]LOC.\n\n")


def test_an_entitys_column_is_the_one_in_the_output(tag):
    line = '{"error": "Ana", "note": null}'
    (record,) = tag("a.jsonl --text-column error --text-column note", a_jsonl=line).records()
    assert record[record["entities"][0]["column"]] == "Ana" and "error" not in record


@pytest.mark.parametrize("more", ["--n-best 2", "-o out.conll"])
def test_what_describes_one_text_is_refused_for_several(tag, more):
    with pytest.raises(AstralError, match="give one --text-column"):
        tag(f"a.csv --text-column subject --text-column text {more}", a_csv=MAIL)


def test_repeated_types_add_up_and_two_thresholds_for_one_are_refused(tag):
    (record,) = tag("--text 'Ana left Lima in 2019' --types PER --types LOC").records()
    assert [entity["label"] for entity in record["entities"]] == ["PER", "LOC"]
    with pytest.raises(AstralError, match="twice for PER"):
        tag("--text Ana --threshold PER=0.5 --threshold PER=0.9")


@pytest.mark.parametrize("more", ["", "--resume"])
def test_a_file_is_replaced_only_with_force(tag, more):
    with pytest.raises(AstralError, match="gold.jsonl exists.*--force"):
        tag(f"--text Ana -o gold.jsonl {more}", gold_jsonl="gold")
    with pytest.raises(AstralError, match="force=True"):
        job.tag_files(text="Ana", output="gold.jsonl")
    assert [path.read_text() for path in Path().iterdir()] == ["gold"]
    tag(f"--text Ana -o gold.jsonl --force {more}")
    assert "Ana" in Path("gold.jsonl").read_text()


def test_a_file_that_appears_during_the_job_is_not_replaced(tag, midway):
    midway(lambda: Path("out.jsonl").write_text("mine"))
    for more in "", "--resume":
        with pytest.raises(AstralError, match="out.jsonl exists"):
            tag(f"in.jsonl -o out.jsonl {more}", **({} if more else {"in_jsonl": LINES}))
    assert Path("out.jsonl").read_text() == "mine"


@pytest.fixture
def in_the_foreground():
    """A suite that a script runs in the background would ignore Ctrl-C."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.mark.usefixtures("in_the_foreground")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_job_leaves_no_output_and_says_how_to_go_on(tag, midway, number):
    midway(lambda: signal.raise_signal(number))
    stopped = tag("in.jsonl -o out.jsonl", in_jsonl=LINES)
    assert stopped.exit_code == 128 + number and "with --resume" in stopped.stderr
    assert not Path("out.jsonl").exists()
    tag("in.jsonl -o out.jsonl --resume")
    assert Path("out.jsonl").read_text() == tag("in.jsonl").stdout


def test_a_full_disk_keeps_the_earlier_file_and_resuming_needs_no_second_force(tag, midway, caplog):
    Path("in.jsonl").write_text(LINES)
    Path("out.jsonl").write_text("earlier")
    midway(fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        job.tag_files("in.jsonl", "out.jsonl", force=True)
    assert Path("out.jsonl").read_text() == "earlier" and "resume=True" in caplog.text
    assert job.tag_files("in.jsonl", "out.jsonl", resume=True) == 10
    assert sorted(map(str, Path().iterdir())) == ["in.jsonl", "out.jsonl"]


def test_a_resumed_job_counts_all_that_was_hidden(tag, midway):
    midway(fill_the_disk)
    with pytest.raises(OSError):
        tag("in.jsonl --redact -o out.csv", in_jsonl=LINES.replace('"id"', '"by": "Bo", "id"'))
    assert "Hid 20 PER, 10 LOC." in tag("in.jsonl --redact -o out.csv --resume").stderr


def test_an_input_that_is_cut_short_is_an_error(tag, midway):
    midway(lambda: os.truncate("in.jsonl", 100))
    with pytest.raises(AstralError, match="in.jsonl: it changed while it was being tagged"):
        tag("in.jsonl -o out.jsonl", in_jsonl=LINES)
    assert not Path("out.jsonl").exists()


def test_parquet_that_is_replaced_as_the_output_is_written_is_an_error(tag, monkeypatch):
    frame = pandas.DataFrame({"id": [1, 2], "text": ["Ana", "Bo"]})
    frame.to_parquet("in.parquet")
    frame[::-1].reset_index(drop=True).to_parquet("other.parquet")
    export = job.outputs.export

    def replace_and_export(*arguments):
        Path("other.parquet").replace("in.parquet")
        export(*arguments)

    monkeypatch.setattr(job.outputs, "export", replace_and_export)
    with pytest.raises(AstralError, match="in.parquet: it changed"):
        tag("in.parquet -o out.parquet")
    assert not Path("out.parquet").exists()


def test_allennlp_predict_notices_an_input_that_changes(list_tagger, tmp_path):
    (source := tmp_path / "in.jsonl").write_text(LINES)
    tagger = list_tagger()
    predict = tagger.backend.predict
    tagger.backend.predict = lambda *a, **k: os.truncate(source, 100) or predict(*a, **k)
    with pytest.raises(AstralError, match="it changed"):
        tag_json_lines(tagger, str(source), str(tmp_path / "out.jsonl"), False, 1)
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("more", ["-o out.jsonl", "-o out.csv", "-o redacted.jsonl --redact"])
def test_an_unfinished_job_of_the_first_release_resumes(tmp_path, monkeypatch, more):
    """Its stamp holds the paths and the times of its files, so those are as they were."""
    shutil.copytree(ROOT / "fixtures/archives/unfinished_job_1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(job, "locate", Path)
    shutil.copy(ROOT / "fixtures/archives/student.tar.gz", "model.tar.gz")
    for name in "in.jsonl", "model.tar.gz":
        os.utime(name, (0, 0))
    name = more.split()[1]
    begun = Path(".out.csv.unfinished/records.jsonl" if name == "out.csv" else name)
    begun.write_bytes(begun.read_bytes().replace(b'"id": 1', b'"id": 777', 1))
    command = "tag in.jsonl --model model.tar.gz --types PER,LOC"
    with pytest.raises(AstralError, match="begun with other"):
        run_astral(f"{command} {more} --resume --threshold 0.5")
    run_astral(f"{command} {more} --resume")
    run_astral(f"{command} {more.replace('-o ', '-o anew/')}")
    resumed, anew = (Path(folder, name).read_text() for folder in (".", "anew"))
    # What an earlier release redacted is redacted again.
    assert (resumed == anew) == ("--redact" in more)
    assert resumed.replace("777", "1", "--redact" not in more) == anew
    assert not Path(f".{name}.unfinished").exists()


@pytest.mark.parametrize("format", ["csv", "jsonl", "text"])
def test_a_terminal_is_sent_no_control_characters(tag, monkeypatch, format):
    monkeypatch.setattr(job.Job, "_is_on_screen", True)
    record = json.dumps({"text": "\x1b]0;x\x07 \x9b2J Ana"})
    shown = tag(f"a.jsonl --to {format}", a_jsonl=record).stdout
    assert "Ana" in shown and not {*"\x1b\x07\x9b"} & {*shown}
    with pytest.raises(AstralError, match="cannot be shown on a terminal"):
        tag("a.jsonl --to parquet")


def test_a_table_has_its_own_columns_then_each_types_names(tag):
    content = (
        "id,note,tags,PER,text\n-1e-5,Ana and Bo met Ana in Lima.,a,b,c\n2,,d,e,f\n3,x,y,z,,!\n"
    )
    for name in "out.csv", "out.xlsx":
        with pytest.raises(AstralError, match="a.csv:4"):
            tag(f"a.csv --text-column note -o {name}", a_csv=content)
    header, first, second, failed = csv.reader(io.StringIO(Path("out.csv").read_text()))
    own, types = ["id", "note", "tags", "input_PER", "text"], ["DATE", "LOC", "ORG", "PER"]
    assert header == [*own, *types, "entities", "error", "path", "line"]
    assert first[:9] == ["-1e-5", "Ana and Bo met Ana in Lima.", *"abc", "", "Lima", "", "Ana; Bo"]
    assert [entity["text"] for entity in json.loads(first[9])] == ["Ana", "Bo", "Ana", "Lima"]
    assert second[:10] == ["2", "", *"def", *[""] * 4, "[]"] and failed[-2:] == ["a.csv", "4"]
    sheet = pandas.read_excel("out.xlsx", header=None, dtype=str, keep_default_na=False)
    assert sheet.to_numpy().tolist() == [header, first, second, failed]


@pytest.mark.parametrize("columns", ["", "--text-column subject --text-column text"])
def test_a_tables_columns_keep_their_order(tag, columns):
    shown = tag(f"a.csv {columns} --to tsv --types PER", a_csv=MAIL).stdout
    header, first, _ = (line.split("\t") for line in shown.splitlines())
    assert header == ["id", "subject", "text", "tags", "PER", "entities"]
    assert first[4] == ("Bo; Ana" if columns else "Ana")


@pytest.mark.parametrize("more", ["", "--redact"])
@pytest.mark.parametrize("depth", [90, 500, 985])
def test_a_field_that_is_nested_too_deeply_fails_its_record_alone(tag, more, depth):
    lines = f'{{"text": "Ana", "a": {"[" * depth}{"]" * depth}}}\n{{"text": "Hi"}}'
    if depth > 100:
        with pytest.raises(AstralError, match="nested .* tagged: 1"):
            tag(f"a.jsonl -o out.parquet {more}", a_jsonl=lines)
    else:
        tag(f"a.jsonl -o out.parquet {more}", a_jsonl=lines)
    assert pandas.read_parquet("out.parquet")["text"][1] == "Hi"


def test_an_array_under_the_name_of_json_lines_is_refused_for_that_cause(tag):
    with pytest.raises(AstralError, match="a.jsonl:1: an array begins here"):
        tag("a.jsonl", a_jsonl='[\n{"text": "Ana"}\n]')


def test_a_table_with_no_rows_keeps_its_columns(tag):
    shown = tag("a.csv --text-column note --types PER --to csv", a_csv="id;Note;tags\n").stdout
    assert shown.split() == ["id,Note,tags,PER,entities"]
    schema = pyarrow.schema({"id": pyarrow.int8(), "text": pyarrow.string()})
    pyarrow.parquet.write_table(schema.empty_table(), "a.parquet")
    tag("a.parquet -o out.parquet")
    assert list(pyarrow.parquet.read_schema("out.parquet"))[:2] == list(schema)


def test_a_header_is_redacted_though_every_row_fails(tag, monkeypatch):
    monkeypatch.setattr("astral_allennlp.sources.records.MAX_SENTENCE_WORDS", 8)
    with pytest.raises(AstralError, match="could not be tagged"):
        tag("a.csv --redact -o out.csv", a_csv="text,ana@example.org\n" + "word " * 9 + ",1\n")
    assert Path("out.csv").read_text().startswith("text,[EMAIL],")


def test_a_cell_too_long_for_a_workbook_stops_the_job_at_once(tag, midway, tmp_path):
    midway(lambda: pytest.fail("the job went on"))
    long = json.dumps({"text": "Hi", "note": "x" * 32_768})
    with pytest.raises(AstralError, match="one in row 3 has more"):
        tag("a.jsonl -o out.xlsx", a_jsonl=f'{{"text": "Hi"}}\n{long}\n{LINES}')
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_keeping_text_is_refused_if_it_would_keep_another_column(tag):
    with pytest.raises(AstralError, match="would leave subject as it is"):
        tag("a.csv --text-column subject --redact --keep text", a_csv=MAIL)


def test_a_folder_that_cannot_be_listed_is_named_unless_the_job_redacts(tag, monkeypatch):
    Path("in/Ana Silva").mkdir(parents=True)
    iterdir = Path.iterdir

    def list_or_refuse(folder):
        if folder.name == "Ana Silva":
            raise PermissionError(13, "Permission denied", str(folder))
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", list_or_refuse)
    with pytest.raises(AstralError, match="in/Ana Silva: it cannot be listed"):
        tag("in")
    with pytest.raises(AstralError, match="^An input file: it cannot be listed: [\\w ]+$"):
        tag("in --redact")
