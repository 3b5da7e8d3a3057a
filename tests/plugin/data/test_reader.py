import logging
from unittest import mock

import pytest
from allennlp.data import Vocabulary

from astral_allennlp.corpus.reading import Corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.reader import NerReader, stored_tokeniser
from astral_allennlp.text.document import Document, Sentence, Span
from astral_allennlp.text.tokeniser import Tokeniser

SENTENCES = [f"Ana/B-PER saw {n}" for n in range(20)]


def words(path):
    return [instance["metadata"]["words"] for instance in NerReader().read(path)]


def test_a_folders_splits_are_found_by_name(corpus):
    folder = corpus(train=SENTENCES[:2], dev=SENTENCES[2:3])
    assert words(f"{folder}::train") == [("Ana", "saw", "0"), ("Ana", "saw", "1")]
    assert words(f"{folder}::dev") == words(folder / "dev.conll") == [("Ana", "saw", "2")]
    assert words(f"{folder}::test") == []


@pytest.mark.parametrize("name", ["", "train.conll"])
@pytest.mark.parametrize("one_document", [False, True])
def test_with_no_dev_file_a_tenth_is_held_out_and_said_to_be(corpus, caplog, name, one_document):
    caplog.set_level(logging.INFO)
    data = corpus(train=["-DOCSTART-"] * one_document + SENTENCES) / name
    train, dev = words(f"{data}::train"), words(f"{data}::dev")
    assert 0 < len(dev) < 7 and len(train + dev) == len({*train, *dev}) == 20
    assert "there is no dev file, so 10% of train.conll is held out" in caplog.text


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(AstralError, match="nowhere: there is no such file or folder"):
        words(f"{tmp_path}/nowhere::train")


def test_a_type_seen_as_one_tag_brings_the_other_three(corpus):
    vocab = Vocabulary.from_instances(NerReader().read(f"{corpus(train=SENTENCES)}/train.conll"))
    labels = vocab.get_token_to_index_vocabulary("labels")
    assert set(labels) == {"O", "B-PER", "I-PER", "E-PER", "S-PER"}


def test_the_vocabulary_carries_the_tokeniser_and_survives_any_word(tmp_path):
    data = tmp_path / "train.jsonl"
    data.write_text(
        r'{"tokens": ["Oslo-based", "a\r", "\ud800", ""], "ner_tags": ["B-X", "O", "O", "O"]}'
    )
    vocab = Vocabulary.from_instances(NerReader().read(data))
    vocab.save_to_files(tmp_path / "vocabulary")
    loaded = Vocabulary.from_files(tmp_path / "vocabulary")
    assert loaded.get_index_to_token_vocabulary() == vocab.get_index_to_token_vocabulary()
    assert stored_tokeniser(loaded) == Tokeniser(keep_hyphens=True)


def test_nested_entities_are_counted_as_they_are_left_out(caplog):
    sentence = Sentence(("Bank", "of", "Peru")).with_spans([Span(0, 3, "ORG"), Span(2, 3, "LOC")])
    corpus = Corpus((Document.from_sentences([sentence]),))
    with mock.patch("astral_allennlp.plugin.data.reader.read_dataset", return_value=corpus):
        (instance,) = NerReader().read("nested")
    assert instance["tags"].labels == ["B-ORG", "I-ORG", "E-ORG"]
    assert "1 entities overlap a longer one" in caplog.text
