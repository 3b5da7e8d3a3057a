import gzip
import json
import random

import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.sources import texts
from astral_allennlp.sources.texts import TextOptions
from astral_allennlp.tagging.unlabelled.pool import sample_pool
from astral_allennlp.text.tokeniser import Tokeniser

TOKENISER = Tokeniser()
LINES = [f"Dr. Ana Paz sold {n} boats{' again' * (n % 7)} in St. Louis." for n in range(1000)]


def write_lines(path, lines):
    path.write_text("".join(json.dumps({"id": line, "text": line}) + "\n" for line in lines))
    return path


def sentences_of(pool):
    return [d.excerpt([sentence]).text for d in pool.documents for sentence in d.sentences]


def test_a_sample_is_even_ignores_order_and_grows_with_its_budget(tmp_path):
    ordered = write_lines(tmp_path / "a.jsonl", LINES)
    shuffled = write_lines(tmp_path / "b.jsonl", random.Random(0).sample(LINES * 2, 2000))
    small, large = (sample_pool(ordered, TOKENISER, budget) for budget in (500, 2500))

    assert sample_pool(shuffled, TOKENISER, 2500).documents == large.documents
    assert large.documents[: len(small.documents)] == small.documents
    assert large.is_sampled and large.words_seen == len(" ".join(LINES).split())
    assert 2500 - 15 < large.words == len(" ".join(sentences_of(large)).split()) <= 2500
    quarters = [LINES.index(document.fields["id"]) // 250 for document in large.documents]
    assert all(30 < quarters.count(quarter) < 75 for quarter in range(4))


def test_repeats_are_dropped_and_do_not_make_it_a_sample(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", ["Ana left.", " ", "Ana  left.\n", "Bo came."])
    pool = sample_pool([path], TOKENISER, 4)
    assert sorted(sentences_of(pool)) == ["Ana left.", "Bo came."]
    assert (pool.words, pool.words_seen, pool.is_sampled) == (4, 6, False)


@pytest.mark.parametrize("gap", [" ", "\n", "\r\n\r\n"])
def test_one_huge_document_is_cut_between_sentences(tmp_path, monkeypatch, gap):
    monkeypatch.setattr(texts, "_BLOCK_LENGTH", 9000)
    text = gap.join(LINES)
    (tmp_path / "book.txt.gz").write_bytes(gzip.compress(text.encode()))
    pool = sample_pool(tmp_path, TOKENISER, max_characters=2000)

    assert sorted(sentences_of(pool)) == sorted(LINES)
    assert max(len(document.text) for document in pool.documents) <= 2000
    assert all(text.startswith(each.document.text, each.start) for each in pool.passages)


def test_a_labelled_document_keeps_its_words_and_loses_its_labels(tmp_path):
    rows = ("".join(f"{word} B-X\n" for word in line.split()) for line in LINES[:100])
    (tmp_path / "a.conll").write_text("-DOCSTART- O\n\n" + "\n".join(rows))
    pool = sample_pool(tmp_path / "a.conll", TOKENISER, max_characters=1000)

    sentences = [sentence for document in pool.documents for sentence in document.sentences]
    assert sorted(" ".join(sentence.words) for sentence in sentences) == sorted(LINES[:100])
    assert len(pool.documents) > 5 and not any(sentence.spans for sentence in sentences)


def test_little_is_tokenised_beyond_the_sample(tmp_path):
    (tmp_path / "book.txt").write_text(text := " ".join(LINES * 5))
    tokenised = []
    sample_pool(tmp_path, lambda text: tokenised.append(len(text)) or TOKENISER(text), 1500)
    assert sum(tokenised) < len(text) / 5


def test_chinese_counts_a_word_for_each_letter(tmp_path):
    (tmp_path / "a.csv").write_text("id,body\n7,我住在北京 NBA\n", encoding="utf-8")
    pool = sample_pool(tmp_path, Tokeniser(characters=True), 1, TextOptions("body"))
    assert pool.words == 6 and pool.documents[0].fields["id"] == "7"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"text": "Fine."}\n{"text": 3}\n', r'a.jsonl:2: "text" must be a string'),
        ("a.txt", b"Fine.\n" * 50 + b"caf\xe9\n", r"a.txt:51: this is not UTF-8"),
        ("a.txt", b" \n", r"There is no text in .*a.txt"),
        ("a.txt", b"word " * 200_000, r"a.txt: a sentence has .* the limit is 50,000"),
    ],
    ids=["record", "encoding", "empty", "endless"],
)
def test_bad_input_names_its_place(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(texts, "_BLOCK_LENGTH", 100)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AstralError, match=message):
        sample_pool(tmp_path / name, TOKENISER, 1)
