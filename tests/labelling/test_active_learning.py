from astral_allennlp.labelling.active_learning import rank_for_labelling
from astral_allennlp.tagging.backend import Alternative, Prediction
from astral_allennlp.text.document import Sentence, Span


def ranked(surprises, seed=0):
    """Ranks texts, each with its best tagging's surprise. A word in capitals is a doubtful name."""
    sentences = [Sentence(tuple(text.split())) for text in surprises]
    predictions = [
        Prediction(
            tuple(Span(i, i + 1, "X", 0.5) for i, word in enumerate(s.words) if word.isupper()),
            n_best=(Alternative((), -surprise),),
        )
        for s, surprise in zip(sentences, surprises.values(), strict=True)
    ]
    return [list(surprises)[i] for i in rank_for_labelling(sentences, predictions, seed)]


def text(number, length):
    """Words that no other number's text has."""
    return " ".join(chr(0x4E00 + 100 * number + i) for i in range(length))


def test_the_most_uncertain_come_first_and_what_is_not_prose_comes_last():
    surprises = {"Lima": 90, "Oslo 3 1 0 12 : 4 won at home": 40, "it rained all day": 0}
    surprises |= {"she flew to Lima": 1, "he works for Tiko": 3}
    assert ranked(surprises) == [*surprises][:1:-1] + [*surprises][:2]


def test_long_sentences_are_not_favoured():
    # Each of the long has the greater surprise in all, but less of it for each word.
    short, long = {text(n, 10): 3 for n in range(5)}, {text(n, 70): 7 for n in range(5, 10)}
    assert set(ranked(long | short)[:5]) == short.keys()


def test_of_near_duplicates_only_the_best_is_given():
    first = "Tiko shares rose 3 percent in early trading on Monday ."
    alike = [first.lower()[:-2], first.replace("3", "12.5"), first.replace("Monday", "Friday")]
    other = "on Monday Tiko said that its shares were cheap ."
    assert ranked({first: 9, other: 0.1} | dict.fromkeys(alike, 1)) == [first, other]


def test_one_doubtful_name_does_not_fill_the_batch():
    surprises = {f"TIKO {text(n, 9)}": 3 for n in range(30)}
    others = {f"{name} {text(n, 9)}": 1.4 for n, name in enumerate(["ANA", "BO", "CY"], 30)}
    assert others.keys() <= set(ranked(surprises | others)[:6])


def test_the_seed_decides_among_equals():
    surprises = {text(n, 10): 0 for n in range(20)}
    assert ranked(surprises, seed=1) == ranked(surprises, seed=1) != ranked(surprises, seed=2)
