import gzip
import re

import pytest

from astral_allennlp.corpus.parsing import source
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.summary import CorpusSize
from astral_allennlp.errors import AstralError

# Documents, sentences, tokens and entities, as published; None where no figure is.
PUBLISHED = {
    "conll2003/eng.train": (946, 14_041, 203_621, 23_499),
    "conll2003/eng.testa": (216, 3_250, 51_362, 5_942),
    "conll2003/eng.testb": (231, 3_453, 46_435, 5_648),
    "wnut17/wnut17train.conll": (None, 3_394, 62_730, 1_975),
    "wnut17/emerging.dev.conll": (None, 1_009, 15_733, 836),
    "wnut17/emerging.test.annotated": (None, 1_287, 23_394, 1_079),
    "wnut17/submissions/arcada": (None, 1_287, 23_394, 787),
    "wnut17/submissions/mic-cis.txt": (None, 1_287, 23_394, 891),
    "wnut17/submissions/uh_ritual": (None, 1_287, 23_394, 617),
    "weibo/weiboNER_2nd_conll.train": (None, 1_350, 73_778, 1_895),
    "weibo/weiboNER_2nd_conll.dev": (None, 270, 14_509, 389),
    "weibo/weiboNER_2nd_conll.test": (None, 270, 14_842, 418),
    "formats/en_ewt-ud-dev.iob2": (None, 2_001, 25_149, 966),
    "formats/wikigold.conll.txt": (None, 1_696, 39_007, 3_558),
    "formats/bc5cdr_devel.tsv": (None, 4_581, 117_453, 9_593),
    "formats/ronec_valid.json": (None, 1_330, 59_045, 8_553),
    "formats/doccano_araucania.jsonl": (176, None, None, 2_676),
    "formats/prodigy_fashion_brands.jsonl": (500, None, None, 238),
    "formats/spacy_sent_per_line.iob": (None, 2, None, None),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_real_files_give_their_published_counts_with_no_options(shared_data, name):
    counts = CorpusSize.of(read_corpus(shared_data / name).documents)
    found = (counts.documents, counts.sentences, counts.tokens, counts.entities)
    assert tuple(p and f for p, f in zip(PUBLISHED[name], found, strict=True)) == PUBLISHED[name]


def test_a_folder_is_read_in_order_whatever_its_files_formats(tmp_path, shown):
    (tmp_path / "b").mkdir()
    (tmp_path / "b/c.jsonl").write_text('{"tokens": ["Lima"], "tags": ["U-LOC"]}')
    (tmp_path / "b/up").symlink_to(tmp_path)
    (tmp_path / "a.conll").write_text("Ana B-PER\n")
    (tmp_path / "README.md").write_text("Two files.")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert shown(read_corpus(tmp_path)) == ["[PER Ana]", "[LOC Lima]"]


def test_sentences_know_their_line(read):
    documents = read("\nAna B-PER\nleft O\n\nhi O\n").documents
    assert [document.sentences[0].line for document in documents] == [2, 5]


@pytest.mark.parametrize("content", ["", "\n \n", "word,tag\n", "-DOCSTART- O\n", "# a remark\n"])
def test_an_empty_corpus_is_an_error(read, content):
    with pytest.raises(AstralError, match="holds no labelled sentences"):
        read(content)


def test_a_missing_file_and_unknown_options_are_named(read, tmp_path):
    with pytest.raises(AstralError, match="absent: there is no such file"):
        read_corpus(tmp_path / "absent")
    with pytest.raises(AstralError, match="no format 'xml'; choose from brat"):
        read("hi O", format="xml")
    with pytest.raises(AstralError, match="no text encoding 'ansi-ish'"):
        read("hi O", encoding="ansi-ish")


def test_files_past_the_limits_are_refused(read, monkeypatch):
    with pytest.raises(AstralError, match="expands over 200 times"):
        read(gzip.compress(b"\n" * (17 << 20)))
    with pytest.raises(AstralError, match="damaged"):
        read(gzip.compress(b"hi O\n")[:-9])
    monkeypatch.setattr(source, "MAX_BYTES", 4)
    with pytest.raises(AstralError, match="divide it"):
        read("hi O\n")


@pytest.mark.parametrize(
    ("name", "word_row", "opening"),
    [
        ("btc/btc.dev", r"\t", r"\tB-"),
        ("crossner/science/train.txt", r"\t", r"\tB-"),
        ("uner_ewt/en_ewt-ud-test.iob2", r"(?m)^\d+\t", r"\tB-[A-Z]+\t"),
        ("gum/GUM_bio_byron.conllu", r"(?m)^\d+\t", r"\(\d+-[a-z]+-(new|giv|acc|aux)"),
        ("litbank/tsv/1023_bleak_house_brat.tsv", r"(?m)^.", r"\tB-"),
        ("litbank/brat/1023_bleak_house_brat.ann", None, r"(?m)^T"),
    ],
)
def test_open_corpora_give_what_a_search_of_the_file_counts(shared_data, name, word_row, opening):
    path = shared_data.parent / "open" / name
    counts, text = CorpusSize.of(read_corpus(path).documents), path.read_text(encoding="utf-8")
    assert counts.entities + counts.nested_entities == len(re.findall(opening, text))
    assert word_row is None or counts.tokens == len(re.findall(word_row, text))


@pytest.mark.parametrize(
    ("folder", "format"),
    [
        *((name, "columns") for name in ("btc", "crossner", "sec_filings", "uner_ewt", "wikigold")),
        ("gum", "conllu"),
        ("litbank/tsv", "columns"),
        ("litbank/brat", "brat"),
    ],
)
def test_open_corpora_are_read_as_folders_with_no_options(shared_data, tmp_path, folder, format):
    for path in sorted((shared_data.parent / "open" / folder).iterdir())[:2]:
        (tmp_path / path.name).symlink_to(path)
    corpus = read_corpus(tmp_path)
    counts = CorpusSize.of(corpus.documents)
    assert corpus.format == format and counts.entities > counts.tokens / 100
    assert bool(counts.nested_entities) == folder.startswith(("gum", "litbank"))
