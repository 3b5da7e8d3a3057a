"""Documents, from a folder to what the commands write."""

import json
from pathlib import Path

import pandas
import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.sources.documents import reading
from astral_allennlp.sources.folders import find_files
from astral_allennlp.sources.texts import TextOptions
from astral_allennlp.tagging.unlabelled.pool import sample_pool
from astral_allennlp.tagging.unlabelled.reading import MeasuredTexts
from astral_allennlp.text.tokeniser import Tokeniser
from tests.sources.documents.samples import SCAN, deck, mail, pdf, word, workbook

FLEW, MET = "Amara Lindgren flew to Oslo.", "Then we met Tomas Novak."


@pytest.fixture
def pile(astral):
    def write(**files):
        Path("pile").mkdir()
        for name, data in files.items():
            Path("pile", name.replace("_", ".")).write_bytes(data)
        return sorted(Path("pile").iterdir())

    return write


def pages_in(record):
    return {entity["text"]: entity.get("page") for entity in record["entities"]}


def test_a_folder_gives_pages_and_a_scan_fails_alone(astral, pile):
    message = bytes(mail(MET, a_pdf=pdf([SCAN]), b_pdf=pdf([], [FLEW])))
    pile(a_pdf=pdf([FLEW], [], [MET]), b_pptx=deck(MET, FLEW), c_docx=word(MET), d_eml=message)
    with pytest.raises(AstralError, match=r"pile/d\.eml, attachment 'a\.pdf': it is a scan"):
        astral("tag", "pile", "--model", "en-fast", "-o", "out.jsonl")
    a, b, c, _, scan, attached = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    assert pages_in(a) == {"Amara Lindgren": 1, "Oslo": 1, "Tomas Novak": 3}
    assert pages_in(b) == {"Tomas Novak": 1, "Amara Lindgren": 2, "Oslo": 2}
    assert pages_in(c) == {"Tomas Novak": None} and c["path"] == "pile/c.docx"
    assert (scan["path"], scan["attachment"]) == ("pile/d.eml", "a.pdf")
    assert pages_in(attached) == {"Amara Lindgren": 2, "Oslo": 2}


def test_parquet_keeps_the_pages(astral, pile):
    pile(a_pdf=pdf([], [MET]))
    astral("tag", "pile", "--model", "en-fast", "-o", "out.parquet")
    assert pages_in(pandas.read_parquet("out.parquet").iloc[0]) == {"Tomas Novak": 2}


def test_redacting_keeps_the_pages_and_the_causes_and_leaves_the_file(astral, pile):
    data = pdf([FLEW, "We met Amara"], ["Lindgren again."], [MET])
    pile(a_pdf=data, b_eml=bytes(mail("Hi", "Tomas Novak", Novak_pdf=pdf([SCAN]))))
    with pytest.raises(AstralError, match="scan"):
        astral("tag", "pile", "--model", "en-fast", "--redact", "-o", "out.jsonl")
    written = Path("out.jsonl").read_text(encoding="utf-8")
    document, _, scan = map(json.loads, written.splitlines())
    assert "Novak" not in written and "Lindgren" not in written
    assert document["entities"][-1]["page"] == 3 and "scan" in scan["error"]
    assert Path("pile/a.pdf").read_bytes() == data


def test_each_document_is_parsed_once_and_counts_as_its_size(pile, monkeypatch):
    parsed, parse = [], reading.parse_in_child
    monkeypatch.setattr(reading, "parse_in_child", lambda *a: parsed.append(a[0]) or parse(*a))
    files = pile(a_xlsx=workbook(A=[["note"], [MET], [FLEW]]), b_pdf=pdf([MET]), c_txt=b"Ana")
    texts = MeasuredTexts(files, TextOptions("note"))
    sizes = [record.size() for path in files for record in texts.records_of(path)]
    assert parsed == ["xlsx", "pdf"]
    assert sum(sizes) == texts.size and sizes[2] == files[1].stat().st_size


def test_a_column_that_no_workbook_has_is_a_mistake_in_the_command(pile):
    with pytest.raises(AstralError, match="Did you mean note"):
        MeasuredTexts(pile(a_xlsx=workbook(A=[["note"], [MET]])), TextOptions("notes"))


def test_a_document_in_the_folder_is_never_the_output(astral, pile):
    pile(a_docx=word(MET), b_txt=b"Ana")
    with pytest.raises(AstralError, match="an input"):
        astral("tag", "pile", "--model", "en-fast", "--to", "text", "-o", "pile/a.docx")


def test_a_pool_of_text_leaves_out_a_scan_with_a_warning(pile, caplog):
    pile(a_pdf=pdf([SCAN]), b_docx=word(MET))
    assert [each.text for each in sample_pool("pile", Tokeniser()).documents] == [MET]
    assert "pile/a.pdf: it is a scan" in caplog.text


@pytest.mark.parametrize(
    "format, expected",
    [(None, ["a.PDF", "b.txt", "c.eml"]), ("lines", ["b.txt"]), ("eml", ["17", "c.eml"])],
)
def test_a_named_format_chooses_a_folders_files(pile, format, expected):
    pile(**dict.fromkeys(["17", "a_PDF", "b_txt", "c_eml", "~$open_docx"], b""))
    assert [path.name for path in find_files("pile", TextOptions(format=format))] == expected
