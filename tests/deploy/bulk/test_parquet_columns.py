import datetime
import decimal
import json
from pathlib import Path

import pandas
import pyarrow
import pytest
from pyarrow import dataset, parquet

from astral_allennlp.errors import AstralError

DAY = datetime.date(2020, 1, 2)
#: The day after Python's last.
FAR_OFF = pyarrow.array(
    [(datetime.date.max - datetime.date(1970, 1, 1)).days + 1, None], pyarrow.int32()
).cast(pyarrow.date32())


def test_values_and_types_are_kept(tag):
    table = pyarrow.table(
        {
            "never": FAR_OFF,
            "text": pyarrow.array([None, "Ana"], pyarrow.large_string()),
            "nested": pyarrow.StructArray.from_arrays([FAR_OFF], ["day"]),
            "tags": [DAY, None],
            "raw": [b"\xff", None],
            "ratio": [float("inf"), 0.5],
            "kind": pyarrow.array(["a", "b"]).dictionary_encode(),
        }
    )
    parquet.write_table(table, "a.parquet")
    tag("a.parquet -o out.parquet")
    written = parquet.read_table("out.parquet")
    names = [name.replace("tags", "input_tags") for name in table.column_names]
    assert written.select(names).equals(table.rename_columns(names))
    first, _ = tag("a.parquet").records()
    assert first["never"] == first["nested"]["day"] == "10000-01-01" and first["raw"] == "/w=="


def test_files_that_differ_are_joined_and_a_damaged_one_fails_alone(tag):
    parquet.write_table(pyarrow.table({"text": ["Ana"], "day": [None], "n": [1]}), "a.parquet")
    parquet.write_table(pyarrow.table({"day": [DAY], "text": ["Bo"]}), "c.parquet")
    with pytest.raises(AstralError, match="b.parquet: it is not a whole Parquet file"):
        tag("a.parquet b.parquet c.parquet -o out.parquet", b_parquet="PAR1")
    written = parquet.read_table("out.parquet", columns=["text", "day", "n"]).to_pydict()
    assert written == {"text": ["Ana", None, "Bo"], "day": [None, None, DAY], "n": [1, None, None]}


def test_redacting_keeps_the_type_of_each_column_that_can_hold_its_values(tag):
    price = decimal.Decimal("1.10")
    table = pyarrow.table(
        {
            "text": ["Ana left.", None],
            "raw": [b"\xff", b"by Ana"],
            "n": pyarrow.array([1, 2], pyarrow.int8()),
            "inner": [{"price": price, "by": "Bo", "raw": b"\xff"}, None],
            "born": [DAY, None],
            "day": [DAY, None],
            "phone": [2125550147, 1],
        }
    )
    parquet.write_table(table, "a.parquet")
    tag("a.parquet --redact --keep day -o out.parquet")
    written = parquet.read_table("out.parquet").select(table.column_names)
    assert written.to_pydict() == table.to_pydict() | {
        "text": ["[PER] left.", None],
        "raw": [b"\xff", b"by [PER]"],
        "inner": [{"price": price, "by": "[PER]", "raw": b"\xff"}, None],
        "born": ["[DATE]", None],
        "phone": ["[PHONE]", "1"],
    }
    assert written.schema.types[:4] == table.schema.types[:4]


def test_a_frames_index_and_attrs_come_back_unless_they_are_redacted(tag):
    frame = pandas.DataFrame({"text": ["Hi", "Bo"]}, pandas.Index([2125550147, 1], name="tel"))
    frame.attrs["by"] = "Ana"
    frame.to_parquet("a.parquet")
    tag("a.parquet -o out.parquet")
    tag("a.parquet --redact -o redacted.parquet")
    plain, redacted = map(pandas.read_parquet, ["out.parquet", "redacted.parquet"])
    assert plain.index.equals(frame.index) and plain.attrs == frame.attrs
    assert list(redacted.index) == ["[PHONE]", "1"] and not redacted.attrs


def test_several_columns_give_entities_that_name_theirs(tag):
    pandas.DataFrame({"a": ["Ana"], "words": [7], "b": ["in Lima"]}).to_parquet("a.parquet")
    tag("a.parquet --text-column a --text-column b -o out.parquet")
    (row,) = parquet.read_table("out.parquet").to_pylist()
    assert list(row) == ["a", "words", "b", "entities"] and row["words"] == 7
    assert [(each["column"], each["start"]) for each in row["entities"]] == [("a", 0), ("b", 3)]


def test_a_partitioned_folder_gives_what_pyarrow_does(tag):
    rows = {"text": ["Ana", "Bo", "Hi"], "year": [2020, 2021, None], "town": ["São/P", "007", "x"]}
    parquet.write_to_dataset(pyarrow.table(rows), "in", ["year", "town"])
    Path("in/_temporary/0").mkdir(parents=True)
    parquet.write_table(pyarrow.table({"text": ["half"]}), "in/_temporary/0/part-0.parquet")
    Path("in/_SUCCESS").touch()
    expected = dataset.dataset("in", partitioning="hive").to_table().to_pylist()
    assert not tag("in --text-column text -o out.parquet").stderr.count("left out")
    assert parquet.read_table("out.parquet", columns=list(rows)).to_pylist() == expected
    assert len(expected) == 3


def test_only_the_parts_of_a_table_take_columns_from_their_folder(tag):
    Path("seed=1").mkdir()
    for name in "part-00000.jsonl", "notes.jsonl":
        Path("seed=1", name).write_text(json.dumps({"text": "Hi"}))
    assert [each.get("seed") for each in tag("seed=1 --text-column text").records()] == [None, 1]
