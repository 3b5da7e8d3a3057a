import pytest

from astral_allennlp.corpus.parsing.character_spans import character_spans
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.highlighting import for_terminal


@pytest.mark.parametrize(
    ("marked", "text", "expected"),
    [
        ("[warfarin]DRUG", "warfarin", ["DRUG:warfarin"]),
        ("[Bank of [Peru]LOC]ORG.", "Bank of Peru.", ["ORG:Bank of Peru", "LOC:Peru"]),
        (
            "😀 an [Oslo]LOC-based [Up]creative-work",
            "😀 an Oslo-based Up",
            ["LOC:Oslo", "creative-work:Up"],
        ),
        ("[安娜]PER.NAM在家", "安娜在家", ["PER.NAM:安娜"]),
        ("[T]he [sic] [Ana [1]]PER :[", "[T]he [sic] Ana [1] :[", ["PER:Ana [1]"]),
        ("[Ana\nPaz]Person left", "Ana\nPaz left", ["Person:Ana\nPaz"]),
    ],
)
def test_marks_are_read_and_are_printed_again_as_they_were(read, entities, marked, text, expected):
    corpus = read(marked)
    (document,) = corpus.documents
    assert (corpus.format, document.text, entities(corpus)) == ("inline", text, expected)
    assert for_terminal(text, character_spans(document), colour=False) == marked


def test_each_line_is_a_text_with_its_own_number(read, shown):
    corpus = read("Take [aspirin]DRUG\r\n\r\nRest, then :[\r\n[Zinc]DRUG helps")
    assert shown(corpus) == ["Take [DRUG aspirin]", "Rest , then : [", "[DRUG Zinc] helps"]
    assert [document.sentences[0].line for document in corpus.documents] == [1, 3, 4]


def test_a_word_of_a_column_file_or_a_text_in_json_is_not_a_mark(read):
    assert read("[a]DRUG O\nAna B-PER\n").format == "columns"
    assert read([{"text": "[a]DRUG", "label": [[1, 2, "X"]]}]).format == "doccano"


@pytest.mark.parametrize(
    ("line", "cause"), [("zinc]DRUG", "no \\[ begins"), ("[zinc] DRUG", "right after its bracket")]
)
def test_a_slip_in_typing_is_refused_with_its_line(read, line, cause):
    with pytest.raises(AstralError, match=f"data:2: .*{cause}"):
        read(f"[aspirin]DRUG\n{line}\n")


def test_marks_in_a_table_are_named_in_its_refusal(read):
    with pytest.raises(AstralError, match="one on each line"):
        read("id,text\n1,Take [aspirin]DRUG\n", name="data.csv")
