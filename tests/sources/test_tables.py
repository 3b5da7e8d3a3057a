import csv
import gzip
import io
import random
import tracemalloc

import pandas
import pyarrow
import pyarrow.csv
import pytest

from astral_allennlp.sources import text_files
from astral_allennlp.sources.tables import MissingColumn, distinct_names, read_table
from astral_allennlp.sources.text_files import read_lines

PIECES = ["Ana", "text", "2", "é北", " ", '"', '""', "'", ",", ";", "|", "\t", "\n", "\r\n", "\\"]
NAMES = ["", "", "id", "note", "note", "a, b", "Customer\nname", 'the "x"', "a\tb", "note.1"]


@pytest.fixture
def read(tmp_path):
    """Each row's cells by name, or its error."""

    def run(content, name="a.csv", column="text"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [row.error or row.cells for row in read_table(path, read_lines(path), [column])]

    return run


def with_csv(names, rows, separator):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([names, *rows])
    return file.getvalue()


def with_pandas(names, rows, separator):
    return pandas.DataFrame(rows, columns=names).to_csv(sep=separator, index=False)


def with_pyarrow(names, rows, separator):
    table = pyarrow.table([list(column) for column in zip(*rows, strict=True)], names)
    pyarrow.csv.write_csv(
        table, file := io.BytesIO(), pyarrow.csv.WriteOptions(delimiter=separator)
    )
    return file.getvalue()


@pytest.mark.parametrize("write", [with_csv, with_pandas, with_pyarrow])
@pytest.mark.parametrize("separator", ",\t;|")
def test_random_tables_read_back_as_they_were_written(read, write, separator):
    draw = random.Random(0)
    for _ in range(150):
        names = draw.choices(NAMES, k=draw.randrange(4))
        names.insert(draw.randint(0, len(names)), "text")
        rows = [
            ["".join(draw.choices(PIECES, k=draw.randrange(4))) for _ in names]
            for _ in range(draw.randint(1, 6))
        ]
        # With one column, only the suffix can tell which separator the cells are quoted for.
        used = separator if len(names) > 1 or separator == "\t" else ","
        content = write(names, rows, used)
        found = read(content, "a.tsv" if used == "\t" else "a.csv")
        expected = [dict(zip(distinct_names(names), row, strict=True)) for row in rows]
        assert found == expected, content


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", ",type,text\n0,text,Ana wrote.\n1,text,Bo left.", ["Ana wrote.", "Bo left."]),
        ("a.csv", ",text\n0,text\n1,Bo", ["text", "Bo"]),
        ("a.csv", "id,text\n1,a;text;b\n", ["a;text;b"]),
        ("a.tsv", 'id\ttext\n1\t"Ana wrote:\nName\tTomas"', ["Ana wrote:\nName\tTomas"]),
        ("a.csv", 'text\n"Ana left, then\nflew to Lima.",', ["Ana left, then\nflew to Lima."]),
        ("a.csv", '"Customer\nname",text\nAna,Hi', ["Hi"]),
        ("a.csv", 'id,text\n1,"a\tb\nc\td"', ["a\tb\nc\td"]),
        ("a.csv", 'id,text\n1,"Hi" he said\n2,"Bo, Cy" \n', ['"Hi" he said', "Bo, Cy "]),
        ("a.csv", 'id, text\n1, "Ana, Bo"\n  \n2, Cy', ["Ana, Bo", "Cy"]),
        ("a.csv", "sep=;\nid;text\n1;Ana, Bo", ["Ana, Bo"]),
        ("a.csv", "Report,,\nMade by,Ana,\n,,\nid,text,\n1,Hi,", ["Hi"]),
        ("a.csv", "Made by,Ana,,\nid,text,day,place\n1,Hi,,", ["Hi"]),
    ],
)
def test_the_text_is_what_a_spreadsheet_would_show(read, name, content, texts):
    assert [row["text"] for row in read(content, name)] == texts


@pytest.mark.parametrize("top", [",type,body", "id,body,", "id,,kind"])
def test_a_data_row_is_not_taken_for_a_header_that_lacks_the_column(read, top):
    with pytest.raises(MissingColumn, match="no column 'text'"):
        read(f"{top}\n0,text,Ana\n1,text,Bo\n")


def test_repeated_and_empty_names_are_numbered():
    assert distinct_names(["", "a", "a", "a.1", ""]) == ["", "a", "a.2", "a.1", ".1"]


@pytest.mark.parametrize("separator", ",\t;")
def test_a_number_names_a_column_of_a_table_with_no_header(read, separator):
    content = "2|Ana left Lima.\nok|Omar stayed.\n".replace("|", separator)
    expected = [{"1": "2", "2": "Ana left Lima."}, {"1": "ok", "2": "Omar stayed."}]
    assert read(content, column="2") == expected


def test_a_number_past_the_last_column_is_a_name(read):
    assert read("id,2024\n1,Ana\n", column="2024") == [{"id": "1", "2024": "Ana"}]


def test_a_quotation_mark_that_is_never_closed_spoils_only_its_row(read):
    unclosed, last = read('id,text\n1,"Ana\n2,Bo\n')
    assert "never closed" in unclosed and last == {"id": "2", "text": "Bo"}


def test_a_line_past_the_limit_is_refused_without_being_held(read, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_LINE_LENGTH", 1000)
    content = gzip.compress(b"id,text\n1," + b"a" * 5_000_000 + b"\n2,Bo\n")
    tracemalloc.start()
    refused, last = read(content, "a.csv.gz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "over the limit of 1,000" in refused and last["text"] == "Bo" and peak < 1_000_000
