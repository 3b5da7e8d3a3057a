import random
from itertools import product

import pytest

from astral_allennlp.index.merging import fitting
from astral_allennlp.index.merging.names import merge


@pytest.fixture
def groups(records_of):
    """Each name's variants, from documents."""
    return lambda *texts: sorted(sorted(name.variants) for name in merge(records_of(*texts)))


@pytest.mark.parametrize(
    "label, spellings",
    [
        ("PER", "Ana Silva; Dr. Ana Silva; Prime Minister Ana Silva; Ana Silva, Ph.D.; Ms Silva"),
        ("PER", "Kenneth Lee Lay; Kenneth L. Lay; Kenneth Lay; K. L. Lay; KL Lay; K. Lay; Lay"),
        ("PER", "Kenneth Lay; LAY, KENNETH L; Lay, Kenneth; LAY Kenneth; Lay, K.; Lay K."),
        ("PER", "Claire Martin; MARTIN Claire; Martin, Claire"),
        ("PER", "José Núñez; Jose Nunez; JOSÉ NÚÑEZ; Jose\u0301 Nun\u0303ez; josé núñez"),
        ("PER", "Søren Weiß; SOREN WEISS; SØREN WEISS; Søren Weiß’s; Soren Weiss'"),
        ("PER", "Ursula van der Berg; U. van der Berg; van der Berg; Van der Berg, Ursula"),
        ("PER", "William \"Bill\" O’Neil; William O'Neil; O'Neil"),
        ("PER", "Omar Wells Jr.; Omar Wells, Jr; Wells, Omar, Jr."),
        ("PER", "Anne Dalgaard-Moss; Anne Dalgaard Moss; Dalgaard-Moss"),
        ("PER", "Владимир Петров; ВЛАДИМИР ПЕТРОВ; В. Петров; Петров"),
        ("ORG", "Acme Labs; Acme Labs, Inc.; ACME LABS LTD; the Acme Labs Company; Acme Labs's"),
        ("ORG", "Marsh & Lane; Marsh and Lane; Marsh & Lane & Co.; Marsh & Lane S.A."),
        ("ORG", "World Health Organization; World Health Organisation (WHO); WHO; W.H.O."),
        ("ORG", "Federal Bureau of Investigation; FBI"),
        ("ORG", "British Broadcasting Corporation; BBC"),
        ("LOC", "the United States; U.S.; USA; United States of America"),
        ("LOC", "St. Louis; Saint Louis; ST LOUIS"),
        ("DRUG", "Warfarin; warfarin; WARFARIN"),
    ],
)
def test_spellings_of_one_name_merge_even_from_a_document_each(groups, label, spellings):
    spellings = spellings.split("; ")
    assert groups(*(f"[{each}|{label}] was there." for each in spellings)) == [sorted(spellings)]


@pytest.mark.parametrize(
    "label, spellings",
    [
        ("PER", "Ana Silva; Bruno Silva; Ana Souza"),
        ("PER", "Paul Marsh; Paula Marsh"),
        ("PER", "George W. Bush; George H. W. Bush"),
        ("PER", "Omar Wells Jr.; Omar Wells Sr.; Omar Wells; Omar Wells III"),
        ("PER", "Henry VII; Henry VIII"),
        ("PER", "Mr Silva; Mrs Silva"),
        ("PER", "John Wells; Mrs Wells"),
        ("PER", "John Wells; Mrs John Wells"),
        ("PER", "King Hussein; Saddam Hussein"),
        ("PER", "Ana Mba; Ana Silva MBA"),
        ("PER", "राम; रमा; रीमा"),
        ("ORG", "Bank of Peru; Bank of Chile; Bank of SA"),
        ("ORG", "Texaco Inc; Texaco Canada Inc"),
        ("ORG", "Acme (UK); Acme (US)"),
        ("LOC", "York; New York; New York Harbour"),
        ("SKILL", "C; C++; C#"),
        ("EMAIL", "a.b@example.org; ab@example.org"),
    ],
)
def test_different_names_stay_apart_in_one_document_and_in_several(groups, label, spellings):
    marked = [f"[{each}|{label}] came." for each in spellings.split("; ")]
    apart = sorted([each] for each in spellings.split("; "))
    assert groups(" ".join(marked)) == groups(*marked) == apart


def test_a_short_form_that_fits_several_is_settled_by_its_document_or_stays_apart(records_of):
    texts = [
        "[Ana Silva] left. [Silva] flew.",
        "[SILVA] RESIGNS. [Bruno Silva] has resigned.",
        "[Silva] rang.",
        "[Ana Silva] met [Bruno Silva], and [Silva] paid.",
    ]
    names = {name.name: name for name in merge(records_of(*texts))}
    found = {key: [mention.record for mention in name.mentions] for key, name in names.items()}
    assert found == {"Ana Silva": [0, 0, 3], "Bruno Silva": [1, 1, 3], "Silva": [2, 3]}
    assert {name.name for name in names["Silva"].may_be} == {"Ana Silva", "Bruno Silva"}


def test_a_title_just_outside_a_mention_tells_people_apart(records_of):
    text = (
        "[Ana Silva] met [Bruno Silva]. Mrs. [Silva] paid, and so did Ms\n[Silva]. Mr [Silva] ate."
    )
    texts = text, "Mr [Rao] and Mrs [Rao] left.", "[Omar Wells] met [Omar Wells] Jr."
    assert {name.name: len(name.mentions) for name in merge(records_of(*texts))} == {
        "Ana Silva": 3,
        "Bruno Silva": 2,
        **dict.fromkeys(["Mr Rao", "Mrs Rao", "Omar Wells", "Omar Wells Jr"], 1),
    }


def test_a_man_and_a_woman_are_not_made_one_through_a_name_that_fits_both(groups):
    assert len(groups("[Kiran Rao], [Mr Rao] and [Mrs Rao]")) == 3
    apart = groups("[Kiran Rao] or [Mr Rao]", "[Kiran Rao] or [Ms Rao]")
    assert apart == [["Kiran Rao", "Mr Rao"], ["Kiran Rao", "Ms Rao"]]


def test_a_given_name_joins_only_within_its_document(records_of):
    names = merge(records_of("[Priya Raman] wrote. Thanks, [Priya]", "[Priya] rang."))
    assert [name.variants for name in names] == [{"Priya Raman": 1, "Priya": 1}, {"Priya": 1}]


def test_a_firms_first_word_joins_elsewhere_once_a_document_has_shown_it(groups):
    full, short = "[Northgate Robotics|ORG] won.", "[Northgate|ORG] lost."
    assert groups(full, short) == [["Northgate"], ["Northgate Robotics"]]
    assert groups(full + short, short) == [["Northgate", "Northgate Robotics"]]


def test_among_many_names_an_acronym_needs_a_document_that_spells_it_out(groups):
    others = [f"[{a}x {b}x {c}x|ORG]" for a, b, c in product("BCDF", repeat=3)]
    full, short = "[Harbour Trade Union|ORG]", "[HTU|ORG]"
    assert ["HTU"] in groups(*others, full, short)
    assert ["HTU"] not in groups(*others, f"{full} ({short})", short)


def test_a_longer_name_elsewhere_does_not_take_a_names_short_forms(groups):
    found = groups("[Harbour Trade Union|ORG]", "[Harbour Trade Union Choir|ORG]", "[HTU|ORG]")
    assert found == [["HTU", "Harbour Trade Union"], ["Harbour Trade Union Choir"]]


def test_teams_of_one_place_are_one_only_where_their_documents_share_a_name(records_of):
    players = ["[Ana Silva]", "[Bo Li]", "[Ana Silva] and [Cy Rao]", "[Cy Rao]"]
    texts = [f"[Peru|ORG] picked {each}." for each in players]

    def teams(*texts):
        names = (name for name in merge(records_of(*texts)) if name.label == "ORG")
        return [[mention.record for mention in name.mentions] for name in names]

    assert teams(*texts, "It rained in [Peru|LOC].") == [[0, 2, 3], [1]]
    assert teams(*texts) == [[0, 1, 2, 3]]


def test_types_stay_apart_unless_the_tagger_was_in_doubt(records_of):
    sure = merge(records_of("[Ana Jordan] and [Jordan] flew to [Jordan|LOC|0.9]."))
    assert [(name.label, len(name.mentions)) for name in sure] == [("PER", 2), ("LOC", 1)]
    (name,) = merge(records_of("[Ana Jordan] rang, and [Jordan|LOC|0.5] paid."))
    assert (name.label, len(name.mentions)) == ("PER", 2)


@pytest.mark.parametrize(
    "text, heading",
    [
        ("[Silva] [Silva] [Silva] [A. Silva] [SILVA, ANA] [Dr Ana Silva] [Ana Silva]", "Ana Silva"),
        ("[Jose Nunez] [Jose Nunez] [José Núñez]", "José Núñez"),
        ("[Ana Silva's]", "Ana Silva"),
        ("[Moody's|ORG]", "Moody's"),
        ("[U.S.|LOC] [U.S.|LOC] [United States|LOC]", "United States"),
    ],
)
def test_a_name_is_headed_by_its_plainest_whole_variant(records_of, text, heading):
    assert [name.name for name in merge(records_of(text))] == [heading]


def test_every_mention_is_in_one_name_whatever_the_order_of_the_documents(records_of):
    rng = random.Random(0)
    words = "Mr Mrs Dr A. B Ana Bruno Kiran Silva RAO , Jr van of the & Inc Co (AB) 's - 王 3"

    def phrase():
        return " ".join(rng.choices(words.split(), k=rng.randint(1, 4)))

    for _ in range(100):
        mentions = [f"[{phrase()}|{rng.choice(['PER', 'ORG'])}]" for _ in range(40)]
        texts = ["; ".join(mentions[start : start + 8]) for start in range(0, 40, 8)]
        forwards, backwards = merge(records_of(*texts)), merge(records_of(*texts[::-1]))
        assert sum(len(name.mentions) for name in forwards) == 40
        assert {frozenset((m.record, m.start) for m in name.mentions) for name in forwards} == {
            frozenset((4 - m.record, m.start) for m in name.mentions) for name in backwards
        }


def test_the_work_for_each_form_does_not_grow_with_the_number_of_namesakes(records_of):
    given = ["".join(letters).title() for letters in product("abcdefghij", repeat=3)]
    names = merge(records_of(" ".join(f"[{each} Smith]" for each in given) + " [Smith]"))
    (smith,) = [name for name in names if name.name == "Smith"]
    assert (len(names), len(smith.may_be)) == (1001, fitting._MAX_FITS)
