import csv
import random

import pytest

from astral_allennlp.corpus.format_table import WRITABLE
from astral_allennlp.corpus.parsing.character_spans import character_spans
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.schemes import decode, read_tags
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document, Sentence, Span

WORDS = ["Ana", "O", "I", "?", "#", "#Lima", '"', ",", ";", "|", "=1", "'=", "-", "7", "北", "word"]
TAGS = ["O", "O", "B-PER", "I-PER", "B-creative-work"]


def random_documents(seed, max_sentences=3):
    rng = random.Random(seed)

    def sentence():
        length = rng.randint(1, 6)
        return Sentence(tuple(rng.choices(WORDS, k=length)), decode(rng.choices(TAGS, k=length)))

    return tuple(
        Document.from_sentences([sentence() for _ in range(rng.randint(1, max_sentences))])
        for _ in range(rng.randint(3, 5))
    )


@pytest.mark.parametrize(
    "name", ["a.conll", "a.csv", "a.jsonl", "a.json", "a.spacy", "a.iob", "a.TSV.gz", "a.conllu"]
)
def test_documents_survive_a_round_trip(tmp_path, name):
    for seed in range(15):
        documents = random_documents(seed, 1 if name == "a.iob" else 3)
        scheme = ["BIO", "IOB1", "BIOES", "BIOUL", "BMES"][seed % 5]
        assert write_corpus(documents, tmp_path / name, scheme=scheme) == [], seed
        assert read_corpus(tmp_path / name).documents == documents, seed


@pytest.mark.parametrize("format", ["doccano", "prodigy", "label-studio", "spans", "tokens"])
def test_text_spans_and_ids_survive_a_round_trip(read, tmp_path, format):
    text = " Berliners\tmet  Ana\nPaz. \ud83d 北京 "
    record = {"id": 3, "text": text, "label": [[1, 7, "LOC"], [16, 23, "PER"]]}
    documents = read([record]).documents
    assert write_corpus(documents, tmp_path / "a.jsonl", format) == []
    corpus = read_corpus(tmp_path / "a.jsonl")
    assert (corpus.format, corpus.documents) == (format, documents)
    assert [text[s.start : s.end] for s in character_spans(corpus.documents[0])] == [
        "Berlin",
        "Ana\nPaz",
    ]
    assert corpus.documents[0].fields == {"id": 3}
    assert "北京" in (tmp_path / "a.jsonl").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["a.conll", "a.csv", "a.jsonl", "a.iob"])
def test_unknown_tags_survive_a_round_trip(tmp_path, name):
    sentence = read_tags(["a", "b", "c", "d", "e"], ["B-X", "?", "I-Y", "O", "?"], "BIO")
    documents = (Document.from_sentences([sentence]),)
    assert write_corpus(documents, tmp_path / name) == []
    assert read_corpus(tmp_path / name).documents == documents


NEIGHBOURS = Sentence(("Ana", "Bo"), (Span(0, 1, "PER"), Span(1, 2, "PER")))


@pytest.mark.parametrize(
    ("sentences", "format", "scheme", "loss"),
    [
        ([NEIGHBOURS], "columns", "IO", "2 entities, the first being 'Ana'"),
        ([NEIGHBOURS] * 2, "iob", "BIO", "document boundaries: 1 documents read back as 2"),
        ([Sentence(("Oslo-based",))], "doccano", "BIO", "how the text is split"),
        ([read_tags(["Ana", "Paz"], ["B-PER", "?"], "BIO")], "prodigy", "BIO", "whether some"),
        ([Sentence(("a",), (Span(0, 1, "X", 0.5),))], "tokens", "BIO", "the entities' scores"),
    ],
)
def test_what_a_format_cannot_hold_is_reported(tmp_path, sentences, format, scheme, loss):
    (found,) = write_corpus([Document.from_sentences(sentences)], tmp_path / "a", format, scheme)
    assert found.startswith(loss)


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("a\tb", "a.conll"),
        ("a b", "a.iob"),
        ("\ud800", "a.conll"),
        ("", "a.spacy"),
        ("a\nb", "a.csv"),
    ],
    ids=ascii,
)
def test_a_word_that_cannot_be_written_leaves_the_old_file_alone(tmp_path, word, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(AstralError, match="cannot hold"):
        write_corpus([Document.from_words([["hi", word]])], tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    write_corpus([Document.from_words([["=SUM(A1)", "@ana", "hi"]])], tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["word"] for row in csv.DictReader(file)] == ["'=SUM(A1)", "'@ana", "hi"]


@pytest.mark.parametrize("word", [" -5", "-5 ", " a ", "' =1", ' "x" '])
def test_a_token_with_spaces_at_its_edge_survives_csv(tmp_path, word):
    documents = (Document.from_words([["=1", word, "@ana"]]),)
    assert write_corpus(documents, tmp_path / "a.csv") == []
    assert read_corpus(tmp_path / "a.csv").documents == documents


@pytest.mark.parametrize("format", WRITABLE)
def test_nested_entities_are_written_or_their_loss_is_counted(read, entities, tmp_path, format):
    spans = [[0, 17, "ORG"], [8, 17, "LOC"], [8, 17, "ORG"], [13, 21, "MISC"]]
    corpus = read([{"text": "Bank of Lima Peru Cup", "entities": spans}])
    losses = write_corpus(corpus.documents, tmp_path / "out", format)
    found = entities(read_corpus(tmp_path / "out"))
    if format in ("iob", "tokens", "conllu"):
        assert losses == ["3 nested entities, the first being 'LimaPeru'"]
        assert found == ["ORG:Bank of Lima Peru"]
    else:
        assert (losses, found) == ([], entities(corpus)) and len(found) == 4
