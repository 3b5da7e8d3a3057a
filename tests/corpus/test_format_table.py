import re

import pytest

from astral_allennlp.corpus.format_table import TABLE, WRITABLE
from astral_allennlp.corpus.parsing.offsets import CONVENTIONS
from astral_allennlp.corpus.reading import ReadOptions, read_corpus
from tests import ROOT

DOCS = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
SAMPLES = sorted((ROOT / "fixtures/formats").iterdir())


def documented_rows(header):
    table = DOCS[DOCS.index(header) :].partition("\n\n")[0]
    rows = (re.split(r"(?<!\\)\|", line)[1:-1] for line in table.splitlines()[2:])
    return [[cell.replace("`", "").strip() for cell in row] for row in rows]


def test_the_docs_list_what_the_table_holds():
    documented = {row[0]: row[2:] for row in documented_rows("| Format | Looks like")}
    assert documented == {
        name: ["yes" * format.nests, ", ".join(format.suffixes) or "--to" * bool(format.write)]
        for name, format in TABLE.items()
    }


def test_the_docs_list_every_convention_of_offsets():
    rows = documented_rows("| `--offsets` |")
    assert {name for row in rows for name in row[0].split(", ")} == set(CONVENTIONS)


def test_every_format_can_be_split_and_has_a_sample():
    assert all((format.nearest or name) in WRITABLE for name, format in TABLE.items())
    assert {path.name.partition(".")[0] for path in SAMPLES} == set(TABLE) - {"spacy"}


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_each_sample_is_recognised_and_reads_the_same_when_its_format_is_named(path, entities):
    name = path.name.partition(".")[0]
    corpus = read_corpus(path)
    outermost = [entity for entity in entities(corpus) if entity != "LOC:Peru"]
    assert (corpus.format, outermost) == (name, ["PER:Ana Núñez", "ORG:Bank of Peru", "LOC:Oslo"])
    assert read_corpus(path, ReadOptions(format=name)).documents == corpus.documents
