import datetime
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy
import pandas
import pytest

from astral_allennlp import AstralError, load


@dataclass
class Customer:
    who: str


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("by", "John Wells", "[PER]"),
        ("path", "letters/John Wells.txt", "letters/[PER].txt"),
        ("path", PurePosixPath("letters/john_wells.txt"), "letters/[PER].txt"),
        ("file", "C:\\\\in\\\\JohnWells.pdf", "C:\\\\in\\\\[PER].pdf"),
        ("path", "maryk77.jsonl", "[HANDLE].jsonl"),
        ("visits", {"Oslo": 1, "status": 2}, {"[LOC]": 1, "status": 2}),
        ("contact", 2125550147, "[PHONE]"),
        ("contact", 2125550147.0, "[PHONE]"),
        ("contact", numpy.array([7, 2125550147]), [7, "[PHONE]"]),
        ("cardPin", 4471, "[SECRET]"),
        ("login", {"password": "tulips"}, {"password": "[SECRET]"}),
        ("password", "let me in", "[SECRET]"),
        ("name", "hope", "[PER]"),
        ("assignedTo", "Rose Young", "[PER]"),
        ("created_by", "will", "[PER]"),
        ("owner", "unassigned", "unassigned"),
        ("product_name", "kettle", "kettle"),
        ("ticket_status", "in_progress", "in_progress"),
        ("status", "john_wells", "[HANDLE]"),
        ("note", "hope_young", "[HANDLE]"),
        ("latitude", 51.50735, "[ADDRESS]"),
        ("born", datetime.date(1980, 3, 14), "[DATE]"),
        ("line", 2125550147, "[PHONE]"),
        ("photo", b"\x89PNG\r\n\x1a\n\0\0", b"[BINARY]"),
        ("customer", Customer("John Wells"), "Customer(who='[PER]')"),
    ],
)
def test_what_stands_only_in_another_field_is_hidden(build, key, value, expected):
    assert build(redact=True)({"text": "Hi", key: value}).fields == {key: expected}


def test_amounts_measures_row_numbers_and_headings_stay(build):
    fields = {"id": 7, "line": 12345, "total_amount": 123456, "ratio": 1 / 3, "ok": True}
    fields |= {"path": "support_tickets.jsonl"}
    fields |= {"q101": None, "2021-03-14": 1, "Oslo": "", "when": datetime.time(9, 30)}
    assert build(redact=True)({"text": "Hi", **fields}).fields == fields


def test_the_shipped_model_finds_names_in_cells_paths_and_keys_and_leaves_headings():
    headings = dict.fromkeys(["Bill To", "max_price", "Ticket Status", "order_line_2"], "open")
    record = {
        "by": "Maria Gonzalez",
        "a": "letters/Tomas Novak.txt",
        "b": "letter_to_priya_sharma.txt",
    }
    record |= {"c": "docs/annual_report.docx", "votes": {"Wei Zhang": 1, **headings}, **headings}
    hidden = {"by": "[PER]", "a": "letters/[PER].txt", "b": "letter_to_[PER].txt"}
    fields = load("en-fast", redact=True)({"text": "She asked for a refund.", **record}).fields
    assert fields == record | hidden | {"votes": {"[PER]": 1, **headings}}


def test_a_name_in_a_field_is_sought_in_the_text_and_has_one_number(build):
    record = {"text": "Will Smith rang Wells.", "by": "John Wells", "John Wells": 1}
    result = build(redact=True, number_people=True)(record)
    assert result.text == "[PER_1] rang [PER_2]."
    assert result.fields == {"by": "[PER_2]", "[PER]": 1} and result.hidden == {"PER": 3}


def test_only_the_fields_that_are_named_are_kept(build):
    record = {"text": "in Oslo", "ID": 482913, "meta": {"id": 482913, "town": "Oslo"}}
    result = build(redact=True, keep=["id", "meta.town"])(record)
    assert result.fields == {"ID": 482913, "meta": {"id": "[ID]", "town": "Oslo"}}
    result = build(redact=True, keep="text")({"text": "in Oslo", "copy": "in Oslo"})
    assert (result.text, result.fields) == ("in Oslo", {"copy": "in [LOC]"})
    with pytest.raises(AstralError, match="turn on redact"):
        build(keep="id")


def test_a_frame_keeps_its_types_and_what_is_named(build):
    columns = {
        "text": ["in Oslo", None],
        "n": [1, 2],
        "day": pandas.to_datetime(["2020-01-02"] * 2),
    }
    frame = pandas.DataFrame(columns, pandas.Index(["John Wells", "x"], name="who"))
    frame.attrs["by"] = "Ana Wells"
    tagged = build(redact=True, keep="day").tag_column(frame)
    assert tagged.dtypes[:3].equals(frame.dtypes) and tagged.attrs == {"by": "[PER]"}
    assert tagged.index.equals(pandas.Index(["[PER]", "x"])) and tagged.index.name == "who"
    numbered = frame.set_axis(pandas.RangeIndex(2))
    assert isinstance(build(redact=True).tag_column(numbered).index, pandas.RangeIndex)
    kept = build(redact=True, keep="who,attrs").tag_column(frame)
    assert kept.index.equals(frame.index) and kept.attrs == frame.attrs
