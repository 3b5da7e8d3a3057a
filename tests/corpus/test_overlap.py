import pytest

from astral_allennlp.corpus.overlap import without_overlap
from astral_allennlp.text.document import Document

FIRST, SECOND = (
    "Ana Paz sold her old boats to Norvik Ltd .",
    "She then moved to Lima with her sister .",
)
OTHER = "Bo Lind sold her old boats to Norvik Ltd ."


def document(*sentences):
    return Document.from_words(sentence.split() for sentence in sentences)


@pytest.mark.parametrize(
    ("pool", "labelled"),
    [
        (
            ["José ca n't ( yet ) go to AT & T"],
            ["JOSE\u0301 can’t -LRB- yet -RRB- go to AT&amp;T."],
        ),
        ([f"{FIRST} {SECOND}"], [FIRST]),
        (["Ana Paz", "sold her old boats to Norvik", "Ltd ."], [FIRST]),
        ([SECOND], [f"{FIRST} {SECOND}"]),
        (["boats to Norvik Ltd . She then moved to Lima"], [FIRST, SECOND]),
        (["我 和 妹 妹 去 年 搬 到 了 北 京 。"], ["我 和 妹妹 去年 搬到了 北京 。 那里 很 冷 。"]),
    ],
    ids=["spelling", "joined", "split", "part", "straddling", "Chinese"],
)
def test_the_same_text_is_removed_however_it_was_written(pool, labelled):
    documents = [document(OTHER, *pool, "Rain fell ."), document(*pool)]
    kept, removed = without_overlap(documents, [document(*labelled)])
    assert [each.words for each in kept] == [f"{OTHER} Rain fell .".split()]
    assert removed == 2 * len(pool)


def test_a_shared_name_or_mark_is_no_overlap():
    documents = [document(FIRST, "Lima", "* * *")]
    assert without_overlap(documents, [document("Ana Paz", SECOND, "...")]) == (documents, 0)
