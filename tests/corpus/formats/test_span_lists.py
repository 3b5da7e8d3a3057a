"""Formats that keep a list of spans in each record: what is unknown, and what is merged."""

import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.errors import AstralError

TEXT = "Ana left Lima"
ANA, LIMA = [0, 3, "PER"], [9, 13, "LOC"]


def export(*labels):
    return [{"id": n, "text": TEXT, "label": each} for n, each in enumerate(labels, 1)]


def unknown(corpus):
    return [set(sentence.unknown) for each in corpus.documents for sentence in each.sentences]


def test_doccanos_unopened_tail_is_left_out(read, warned):
    records = export([ANA], *[[]] * 28)
    corpus = read(records)
    assert (len(corpus.documents), warned(corpus, "nobody seems to have opened")) == (1, 28)
    assert len(read(records, format="spans").documents) == 29


def test_a_prediction_keeps_its_tail_and_so_does_a_file_with_many_empty_texts(read, tmp_path):
    gold = read(export(*[[ANA], [], []] * 10))
    assert len(gold.documents) == 30
    read(export([ANA], *[[]] * 29))
    assert len(read_corpus(tmp_path / "data", gold=gold).documents) == 30


def test_members_files_are_merged_by_id_and_conflicts_are_unknown(read, tmp_path, shown):
    read(export([ANA], [], [ANA, LIMA], [], [], []), name="admin.jsonl")
    read(export([], [], [ANA, [9, 13, "ORG"]], [LIMA], [], []), name="bo.jsonl")
    read(export(*[[]] * 6), name="idle.jsonl")
    corpus = read_corpus(tmp_path)
    assert shown(corpus) == [
        "[PER Ana] left Lima",
        TEXT,
        "[PER Ana] left Lima",
        "Ana left [LOC Lima]",
    ]
    assert unknown(corpus) == [set(), set(), {2}, set()]


@pytest.mark.parametrize("key", ["label", "entities", "spans", "mentions"])
def test_a_record_with_no_list_is_unknown_and_one_with_an_empty_list_is_not(read, key):
    records = [{"text": TEXT, key: [ANA]}, {"text": TEXT, key: []}, {"text": TEXT, key: None}]
    assert unknown(read([*records, {"text": TEXT}])) == [set(), set(), {0, 1, 2}, {0, 1, 2}]


@pytest.mark.parametrize("format", ["doccano", "spans", "prodigy", "label-studio", "gliner"])
def test_unknown_words_survive_a_format_of_spans(read, tmp_path, format, shown):
    write_corpus(read("Ana B-PER\nleft O\nLima ?\nPeru ?\n").documents, tmp_path / "out", format)
    corpus = read_corpus(tmp_path / "out")
    assert (shown(corpus), unknown(corpus)) == (["[PER Ana] left Lima Peru"], [{2, 3}])


def test_dygies_spans_count_the_words_of_the_whole_document(read, shown):
    sentences = [["Ana", "left"], ["to", "New", "York"]]
    record = {"doc_key": "a", "sentences": sentences, "ner": [[[0, 0, "PER"]], [[3, 4, "LOC"]]]}
    assert shown(read([record])) == ["[PER Ana] left", "to [LOC New York]"]
    assert shown(read([{**record, "ner": [[], []]}, record]))[1::2] == [
        "to New York",
        "to [LOC New York]",
    ]
    with pytest.raises(AstralError, match="must count the whole document's words"):
        read([{**record, "ner": [[], [[1, 2, "LOC"]]]}])


@pytest.mark.parametrize("copies", [1, 2])
def test_presidios_datasets_are_read(read, entities, copies):
    span = {"entity_type": "PERSON", "entity_value": "Ana", "start_position": 0, "end_position": 3}
    corpus = read([{"full_text": TEXT, "masked": "{{name}} left Lima", "spans": [span]}] * copies)
    assert (corpus.format, entities(corpus)) == ("spans", ["PERSON:Ana"] * copies)


def test_a_byte_that_the_named_encoding_lacks_is_blamed_on_that_encoding(read):
    with pytest.raises(AstralError, match="cp1252") as refusal:
        read(b"An\x8da B-PER\n", encoding="cp1252")
    assert "not UTF-8" not in str(refusal.value)


def test_a_type_that_is_spelled_in_two_ways_is_one_in_spans_and_in_tags(read, entities):
    assert entities(read(export([[0, 3, "per."]], [ANA], [[0, 3, "ＰＥＲ"]]))) == ["PER:Ana"] * 3
    assert entities(read("Ana B-per\nPaz I-PER\n")) == ["PER:Ana Paz"]


def test_offsets_survive_a_text_whose_accents_were_decomposed_later(read, entities):
    record = {"text": "Nu\u0301n\u0303ez left Lima", "label": [[0, 5, "PER"], [11, 15, "LOC"]]}
    assert entities(read([record])) == ["PER:Nu\u0301n\u0303ez", "LOC:Lima"]
