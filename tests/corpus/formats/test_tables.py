import gzip
import json

import pyarrow
import pyarrow.parquet
import pytest

from astral_allennlp.errors import AstralError

EXPECTED = ["[PER Ana] left [LOC Lima]", "hi"]
CLEAN = "text,labels\nAna left Lima,B-PER O B-LOC\nhi,O\n"
SAME = {
    "clean": CLEAN,
    "tabs and CRLF": CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "semicolons": "\ufeffsep=;\n" + CLEAN.replace(",", ";"),
    "no header": CLEAN.partition("\n")[2].replace(",", "\t"),
    "other names": "etiquetas,frase\nB-PER O B-LOC,Ana left Lima\n,\nO,hi\n",
    "commas": ',sentence,word_labels\n0,Ana left Lima,"B-PER,O,B-LOC"\n1,hi,O\n',
    "0 for O": CLEAN.replace("O B", "0 B").replace(",O", ",0"),
    "bare types": CLEAN.replace("B-", ""),
    "pandas": """words,tags\n"['Ana', 'left', 'Lima']","['B-PER', 'O', 'B-LOC']"\n['hi'],['O']""",
    "NumPy": """tokens,tags\n"['Ana' 'left'\n 'Lima']",['B-PER' 'O' 'B-LOC']\n['hi'],['O']""",
    "NumPy scalars": """w;t\n[np.str_('Ana'), "left", 'Lima'];B-PER O B-LOC\n['hi'];O""",
    "chunks beside": "text,chunk,bio\nAna left Lima,B-NP B-VP B-NP,B-PER O B-LOC\nhi,O,O\n",
    "JSON spans": 'text,label\nAna left Lima,"[[0, 3, ""PER""], [9, 13, ""LOC""]]"\nhi,[]\n',
    "Python spans": "text\tents\nAna left Lima\t[(0, 3, 'PER'), (9, 13, 'LOC')]\nhi\t[]\n",
    "JSON": [{"text": "Ana left Lima", "labels": "B-PER O B-LOC"}, {"text": "hi", "labels": "O"}],
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_sentence_a_row_is_read_as_people_save_it(read, shown, content):
    corpus = read(content)
    assert (shown(corpus), corpus.warnings) == (EXPECTED, ())


def test_a_title_is_skipped_and_other_columns_are_kept(read, shown, warned):
    corpus = read("Batch 2,,\n\nid,text,tags\n7,Ana left Lima,B-PER O B-LOC\n8,hi,O\n")
    assert (shown(corpus), warned(corpus, "above the header")) == (EXPECTED, 1)
    assert corpus.documents[0].fields == {"id": "7"}


def test_a_tsv_sentence_may_begin_with_a_quotation_mark(read, shown):
    assert shown(read('text\ttags\n" Ana left\tO B-PER O\nhi "\tO O\n')) == [
        '" [PER Ana] left',
        'hi "',
    ]


def test_chinese_has_a_tag_for_each_character(read, entities):
    assert entities(read("text,labels\n我在北京,O O B-LOC I-LOC\n")) == ["LOC:北京"]


def test_a_second_column_of_tags_is_named_and_can_be_chosen(read, entities, warned):
    content = "text,tags,guess\nAna left,B-PER O,B-ORG O\n"
    assert warned(read(content), "'guess' could be") == 1
    assert (
        entities(read(content, tag_column=3))
        == entities(read(content, tag_column="Guess"))
        == ["ORG:Ana"]
    )


def test_numbered_tags_are_read_as_advised(read, shown):
    content = "tokens,pos_tags,ner_tags\n['Ana' 'left' 'Lima'],[9 8 9],[1 0 2]\n['hi'],[7],[0]\n"
    with pytest.raises(AstralError, match="data:2: the tags are numbers.*--labels"):
        read(content)
    assert shown(read(content, labels="O,B-PER,B-LOC")) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,labels\nAna left Lima,B-PER O\n", "data:2: 3 words have 2 tags"),
        (CLEAN + "Bo , too,B-PER O O\n", "data:4: the row has 3 cells"),
        (CLEAN + "Bo came,\n", "data:4: 2 words have 0 tags"),
        (SAME["NumPy"] + "\n['a' ... 'z'],['O' ... 'O']", "data:5: .* is not a whole list"),
    ],
)
def test_a_faulty_row_gets_one_message_with_its_line(read, content, message):
    with pytest.raises(AstralError, match=message):
        read(content)


def parquet(tags, feature=None):
    table = pyarrow.table({"tokens": [["Ana", "left", "Lima"], ["hi"]], "ner_tags": tags})
    if feature:
        info = {"info": {"features": {"ner_tags": feature}}}
        table = table.replace_schema_metadata({"huggingface": json.dumps(info)})
    stream = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(table, stream)
    return stream.getvalue().to_pybytes()


CLASS_LABEL = {"names": ["O", "B-PER", "B-LOC"], "_type": "ClassLabel"}
NUMBERS = [[1, 0, 2], [0]]


def test_parquet_is_read_with_hugging_faces_label_names(read, shown):
    for feature in ({"feature": CLASS_LABEL, "_type": "Sequence"}, [CLASS_LABEL]):
        assert shown(read(parquet(NUMBERS, feature))) == EXPECTED
    packed = gzip.compress(parquet([["B-PER", "O", "B-LOC"], ["O"]]))
    assert shown(read(packed, name="a.parquet.gz")) == EXPECTED


def test_parquet_without_names_asks_for_them(read, shown):
    with pytest.raises(AstralError, match="data, record 1: the tags are numbers"):
        read(parquet(NUMBERS))
    assert shown(read(parquet(NUMBERS), labels="O,B-PER,B-LOC")) == EXPECTED


def test_a_first_sentence_of_one_word_is_not_taken_for_the_header(read, shown):
    assert shown(read("text,tags\nLima,LOC\nAna left,PER O\n")) == ["[LOC Lima]", "[PER Ana] left"]
