import pytest

HIPE = """\
TOKEN\tNE-COARSE-LIT\tNE-FINE-LIT\tNE-NESTED\tMISC
# hipe2022:document_id = a1
# hipe2022:date = 1900
Ana\tB-pers\tB-pers.ind\tO\t_
left\tO\tO\tO\tEndOfLine|EndOfSentence
St\tB-org\tB-org.adm\tB-loc.adm.town\tEndOfSentence
Gall\tI-org\tI-org.adm\tI-loc.adm.town\t_
# segment_iiif_link = _
FC\tI-org\tI-org.adm\tO\t_
#\tO\tO\tO\t_

# hipe2022:document_id = a2
hi\tO\tO\tO\t_
"""


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_sentences_documents_and_nested_entities_are_read(read, shown, entities, separator):
    corpus = read(HIPE.replace("\t", separator))
    assert shown(corpus) == ["[pers Ana] left", "[org St Gall FC] #", "hi"]
    assert entities(corpus) == ["pers:Ana", "org:St Gall FC", "loc:St Gall"]
    assert len(corpus.documents) == 2


def test_the_columns_may_be_in_any_order(read, entities):
    content = "MISC,NE-NESTED,NE-COARSE-LIT,Token\nEndOfSentence,O,B-pers,Ana\n_,O,B-loc,Lima\n"
    assert (entities(read(content)), len(read(content).documents)) == (["pers:Ana", "loc:Lima"], 2)


def test_another_column_can_be_named(read, entities):
    assert entities(read(HIPE, tag_column="ne-fine-lit")) == ["pers.ind:Ana", "org.adm:St Gall FC"]
