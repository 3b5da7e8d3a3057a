from dataclasses import replace

import numpy as np
import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.onnx import lexicon as module
from astral_allennlp.tagging.onnx.lexicon import TABLE_SPREAD, Lexicon, hash_words

PIECES = {"[UNK]": 0, "Peru": 10, "per": 20, "##u": 40, "P": 1, "##E": 2, "##R": 3, "##U": 4}
WORDS = {"Peru": 7, "lima": 8, "Lima": 9}


@pytest.fixture(scope="module")
def lexicon():
    """Each vector is one number."""
    tokenizer = Tokenizer(models.WordPiece({p: i for i, p in enumerate(PIECES)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.enable_truncation(2)  # as some encoders are saved
    hashes = hash_words(WORDS).astype(np.uint32)
    pieces, words = (np.array([*table.values()], np.int8)[:, None] for table in (PIECES, WORDS))
    return Lexicon(tokenizer.to_str(), pieces, words[hashes.argsort()], np.sort(hashes))


@pytest.mark.parametrize(
    ("word", "first", "last", "mean_with_a_capital", "mean_in_lower_case", "vector"),
    [
        ("Peru", 10, 10, 10, 30, 7),
        ("peru", 20, 40, 10, 30, 7),
        ("PERU", 1, 4, 10, 30, 7),
        ("lima", 0, 0, 0, 0, 8),
        ("LIMA", 0, 0, 0, 0, 9),
        ("per", 20, 20, 0, 20, 0),
        ("\u200b", 0, 0, 0, 0, 0),  # which has no pieces
    ],
)
def test_a_word_is_read_as_written_and_in_two_cases(
    lexicon, word, first, last, mean_with_a_capital, mean_in_lower_case, vector
):
    expected = [first, last, mean_with_a_capital, mean_in_lower_case, vector]
    assert lexicon.describe([word]).dense.tolist() == [[*expected, TABLE_SPREAD * bool(vector)]]


def test_a_description_depends_on_no_other_word_and_survives_storing(lexicon):
    words = ["Peru", "\u200b", "", "PERU", "\ud800", "per u", "x" * 9000, "peru", "李"]
    together = Lexicon.from_bytes(lexicon.to_bytes()).describe(words)
    for row, word in enumerate(words):
        alone = lexicon.describe([word])
        assert (alone.dense == together.dense[row]).all()
        assert (alone.hashes == together.hashes[row]).all()
    assert together.keys[0] == together.keys[3] == together.keys[7] != together.keys[8]


def test_without_an_encoder_it_has_only_its_word_vectors(lexicon):
    bare = replace(lexicon, tokenizer_json="", piece_vectors=np.zeros((0, 0), np.int8))
    assert bare.describe(["Peru", "Oslo"]).dense.tolist() == [[7, TABLE_SPREAD], [0, 0]]


def test_a_newer_format_is_refused(lexicon, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(module, "FORMAT_VERSION", 99)
        content = lexicon.to_bytes()
    with pytest.raises(AstralError, match=r"format 99.*Upgrade"):
        Lexicon.from_bytes(content)
