"""brat and PubTator, whose annotations stand apart from their text."""

import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.errors import AstralError


@pytest.fixture
def brat(tmp_path):
    def write(text, annotations, name="a"):
        (tmp_path / f"{name}.txt").write_bytes(text.encode())
        (tmp_path / f"{name}.ann").write_bytes(annotations.encode())
        return tmp_path / f"{name}.ann"

    return write


def test_brat_is_read_from_either_file_or_their_folder(brat, tmp_path, entities):
    lines = ["T1\tORG 0 12\tBank of Peru", "T2\tLOC 8 12\tPeru", "R1\tIn Arg1:T1 Arg2:T2"]
    path = brat("Bank of Peru won.", "\r\n".join([*lines, "#1\tAnnotatorNotes T1\tsure?"]))
    for each in (path, path.with_suffix(".txt"), tmp_path):
        corpus = read_corpus(each)
        assert (corpus.format, entities(corpus)) == ("brat", ["ORG:Bank of Peru", "LOC:Peru"])


def test_a_brat_folder_keeps_texts_with_no_entities_and_counts_unannotated_ones(
    brat, tmp_path, shown, warned
):
    brat("Ana left", "T1\tPER 0 3\tAna\n")
    brat("Nobody came", "", "b")
    (tmp_path / "c.txt").write_text("Not yet seen")
    (tmp_path / "annotation.conf").write_text("[entities]\nPER\n")
    corpus = read_corpus(tmp_path)
    assert (shown(corpus), warned(corpus, "no .ann")) == (["[PER Ana] left", "Nobody came"], 1)


@pytest.mark.parametrize(
    ("text", "annotation", "expected"),
    [
        ("hi\r\nAna left", "PER 4 7\tAna", ["PER:Ana"]),
        ("hi\r\nAna left", "PER 3 6\tAna", ["PER:Ana"]),
        ("\ufeffAna left", "PER 1 4\tAna", ["PER:Ana"]),
        ("Ana\nPaz left", "PER 0 3;4 7\tAna Paz", ["PER:Ana\nPaz"]),
    ],
)
def test_brats_offsets_survive_line_ends_and_fragments(brat, entities, text, annotation, expected):
    assert entities(read_corpus(brat(text, f"T1\t{annotation}\n"))) == expected


def test_a_discontinuous_entity_is_unknown_except_where_another_covers_it(brat, entities):
    annotations = "T1\tLOC 0 5;16 20\tNorth Peru\nT2\tLOC 10 20\tSouth Peru\n"
    corpus = read_corpus(brat("North and South Peru", annotations))
    assert (entities(corpus), corpus.documents[0].sentences[0].unknown) == (["LOC:South Peru"], {0})


def test_a_broken_brat_pair_is_refused_with_the_cause(brat, read):
    with pytest.raises(AstralError, match="a.ann:2: .* is not an annotation"):
        read_corpus(brat("Ana", "T1\tPER 0 3\tAna\nT2\tPER 0\tAna\n"))
    with pytest.raises(AstralError, match="lone.txt is missing"):
        read("T1\tPER 0 3\tAna\n", name="lone.ann")


PUBTATOR = """\
1|t|Ana left.
1|a|She is in Lima|Peru.
1\t0\t3\tAna\tPER\t-
1\t20\t24\tLima\tLOC
1\tCID\tD1\tD2

2|t|Nothing here.
2|a|
"""


def test_pubtator_counts_through_the_title_into_the_abstract(read, entities):
    corpus = read(PUBTATOR)
    assert (corpus.format, entities(corpus)) == ("pubtator", ["PER:Ana", "LOC:Lima"])
    assert [document.fields["id"] for document in corpus.documents] == ["1", "2"]


@pytest.mark.parametrize(
    ("line", "message"), [("3\t0\t3\tAna\tPER", "no title above"), ("2\t0\t3", "is not a title")]
)
def test_a_faulty_pubtator_line_is_named(read, line, message):
    with pytest.raises(AstralError, match=f"data:9: .*{message}"):
        read(PUBTATOR + line)
