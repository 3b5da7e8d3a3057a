import io
import json
import tarfile
import zipfile

import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.errors import AstralError


def tar(name):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.mtime = 0.5  # as for a real file, which gets an extended header first
        archive.addfile(member)
    return packed.getvalue()


def zipped(name):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, "")
    return packed.getvalue()


RASA = {"text": "to Lima", "entities": [{"start": 3, "end": 7, "value": "Lima", "entity": "city"}]}
OTHER_FILES = [
    ('<ENAMEX TYPE="PERSON">Ana</ENAMEX> left Lima.\n', "inline XML"),
    ("<PER>Ana</PER> left\n<LOC>Lima</LOC> won 3\n", "inline XML"),
    ('<?xml version="1.0"?>\n<collection/>\n', "XML"),
    ('version: "3.1"\nnlu:\n- intent: go\n  examples: |\n    - to [Lima](city)\n', "Rasa"),
    (json.dumps({"rasa_nlu_data": {"common_examples": [RASA]}}), "Rasa"),
    ([RASA, RASA], "Rasa"),
    ("Ana/PERSON left/O Lima/LOCATION\n", "inline word/TAG"),
    ("He said O dear, it is five O clock\nand left.\n", "unlabelled text"),
    ("I flew to [Lima](city) today\n", "inline"),
    ([{"title": "a", "vertexSet": [[{"name": "Ana"}]], "sents": [["Ana"]]}] * 2, "DocRED"),
    ("Ana left Lima in 1996\nand I came back, alone.\n", "unlabelled text.*astral tag"),
    ("Ana left in 1996\nBo came in 1997\nNobody saw either of them.\n", "unlabelled text"),
    ("id,text\n1,Ana left Lima.\n2,She came back.\n", "unlabelled text.*astral tag"),
    ([{"text": "Ana left"}], "no labels.*astral tag"),
    (tar("config.json"), "model archive"),
    (tar("corpus/train.conll"), "tar archive"),
    (zipped("all.jsonl"), "zip archive; unpack"),
    (zipped("[Content_Types].xml"), "workbook"),
    (b"%PDF-1.7\n\xff", "PDF"),
    (b"PAR1\x15\x04", "Parquet file that is cut short"),
]


@pytest.mark.parametrize(("content", "what"), OTHER_FILES, ids=[what for _, what in OTHER_FILES])
def test_another_kind_of_file_is_named_with_the_formats_that_are_read(read, content, what):
    with pytest.raises(AstralError, match=f"{what}.*formats that are read are brat, "):
        read(content)


def test_the_record_that_a_refusal_asks_for_is_read(read, entities):
    with pytest.raises(AstralError) as refusal:
        read("<PER>Ana</PER> left")
    message = str(refusal.value)
    assert entities(read(message[message.index("{") : message.index("}") + 1])) == ["PER:Ana"]


def test_tags_that_are_not_recognised_are_read_as_advised(read, entities):
    with pytest.raises(AstralError, match="--tag-column"):
        read("Ana PERSON\nLima PLACE\n")
    assert entities(read("Ana PERSON\nLima PLACE\n", tag_column=2)) == ["PERSON:Ana", "PLACE:Lima"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label\nAna left Lima,positive\nBo came home,negative\n", "unlabelled text"),
        (
            '{"text": "Today, Ana left Lima, Peru.", "entities": [[2, 3, "PER"], [6, 7, "LOC"]]}',
            "count tokens, and punctuation among them",
        ),
    ],
)
def test_what_only_looks_like_entities_is_refused(tmp_path, content, cause):
    (tmp_path / "data").write_text(content)
    with pytest.raises(AstralError, match=cause):
        read_corpus(tmp_path / "data")
