import zlib

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span
from spacy.training.converters import iob_to_docs

from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.errors import AstralError


@pytest.mark.parametrize(
    "content",
    ["Ana|B-PER a|b|O left|O\n\nLima|I-LOC", "Ana|NNP|B-PER a|b|X|O left|VBD|O\nLima|NNP|I-LOC\n"],
)
def test_iob_is_read_with_or_without_parts_of_speech(read, shown, content):
    assert shown(read(content)) == ["[PER Ana] a|b left", "[LOC Lima]"]


def test_an_iob_word_with_no_tag_is_refused(read):
    with pytest.raises(AstralError, match="data:2: 'left' lacks a field"):
        read("a|O b|O c|O d|O\nAna|B-PER left")


def test_a_docbin_gives_its_entities_and_sentences_without_its_whitespace(read, shown):
    doc = spacy.blank("en")(" Ana\nPaz left.  Lima won.")
    doc.set_ents([Span(doc, 0, 4, "PER"), Span(doc, 7, 8, "LOC")], missing=[doc[8:9]])
    corpus = read(DocBin(docs=[doc]).to_bytes())
    assert shown(corpus) == ["[PER Ana Paz] left .", "[LOC Lima] won ."]
    assert corpus.documents[0].text == doc.text
    assert corpus.documents[0].sentences[1].unknown == {1}


def test_spacy_reads_what_we_write(read, tmp_path):
    text = "Ana\nPaz  left. Lima won."
    documents = read([{"text": text, "label": [[0, 7, "PER"], [15, 19, "LOC"]]}]).documents
    for name in ("out.spacy", "out.iob"):
        write_corpus(documents, tmp_path / name)
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert (doc.text, len(list(doc.sents))) == (text, 2)
    assert [(e.text, e.label_) for e in doc.ents] == [("Ana\nPaz", "PER"), ("Lima", "LOC")]
    (doc,) = iob_to_docs((tmp_path / "out.iob").read_text(), no_print=True)
    assert [e.text for e in doc.ents] == ["Ana Paz", "Lima"]


def test_a_docbin_that_is_cut_short_or_unlabelled_is_refused(read):
    content = DocBin(docs=[Doc(spacy.blank("en").vocab, words=["hi"])]).to_bytes()
    with pytest.raises(AstralError, match="no Doc has entity labels"):
        read(content)
    with pytest.raises(AstralError, match="damaged"):
        read(content[:-20])


@pytest.mark.parametrize("damage", [{"strings": ["Ana"]}, {"span_groups": [b"\x01"]}])
def test_a_docbin_that_is_damaged_inside_is_refused(read, damage):
    doc = Doc(spacy.blank("en").vocab, words=["Ana"], ents=["B-NOVEL"])
    message = srsly.msgpack_loads(zlib.decompress(DocBin(docs=[doc]).to_bytes()))
    with pytest.raises(AstralError, match="damaged"):
        read(zlib.compress(srsly.msgpack_dumps(message | damage)))


def test_overlapping_spans_are_read_from_a_span_group_and_written_to_one(read, entities, tmp_path):
    doc = spacy.blank("en")("Bank of Peru won")
    doc.spans["sc"] = [Span(doc, 0, 3, "ORG"), Span(doc, 2, 3, "LOC")]
    corpus = read(DocBin(docs=[doc]).to_bytes())
    assert entities(corpus) == ["ORG:Bank of Peru", "LOC:Peru"]
    assert not corpus.documents[0].sentences[0].unknown
    write_corpus(corpus.documents, tmp_path / "out.spacy")
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert [[span.text for span in spans] for spans in (doc.ents, doc.spans["sc"])] == [
        ["Bank of Peru"],
        ["Bank of Peru", "Peru"],
    ]
