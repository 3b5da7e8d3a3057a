import itertools
import random

import pytest
from seqeval.metrics.sequence_labeling import get_entities

from astral_allennlp.corpus.schemes import (
    SCHEMES,
    decode,
    encode,
    ill_formed,
    possible_tags,
    read_tags,
    recognise,
    write_tags,
)
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Span

SPANS = (Span(0, 3, "PER"), Span(3, 4, "PER"), Span(5, 6, "LOC"))


def every_tagging(length, start=0):
    if start == length:
        yield ()
        return
    yield from every_tagging(length, start + 1)
    for end, label in itertools.product(range(start + 1, length + 1), "XY"):
        for rest in every_tagging(length, end):
            yield (Span(start, end, label), *rest)


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("IO", "I-PER I-PER I-PER I-PER O I-LOC"),
        ("IOB1", "I-PER I-PER I-PER B-PER O I-LOC"),
        ("BIO", "B-PER I-PER I-PER B-PER O B-LOC"),
        ("BIOES", "B-PER I-PER E-PER S-PER O S-LOC"),
        ("BIOUL", "B-PER I-PER L-PER U-PER O U-LOC"),
        ("BMES", "B-PER M-PER E-PER S-PER O S-LOC"),
    ],
)
def test_each_scheme_is_written_and_recognised(scheme, expected):
    assert encode(SPANS, 6, scheme) == expected.split()
    assert recognise([expected.split()]) == scheme


@pytest.mark.parametrize("scheme", sorted(set(SCHEMES) - {"IO"}))
def test_every_tagging_survives_a_round_trip(scheme):
    for spans in every_tagging(5):
        tags = encode(spans, 5, scheme)
        assert decode(tags) == spans
        assert ill_formed(tags, read_tags("abcde", tags, scheme), scheme) == []


def test_ill_formed_tags_are_read_as_seqeval_reads_them():
    rng = random.Random(0)
    choices = ["O", *(f"{prefix}-{label}" for prefix in "BIES" for label in ("X", "Y-Z"))]
    for _ in range(2000):
        tags = rng.choices(choices, k=6)
        assert [(s.label, s.start, s.end - 1) for s in decode(tags)] == get_entities(tags)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("B-PER ?", [{"B-PER", "S-PER"}, None]),
        ("? I-PER O", [None, {"E-PER"}, {"O"}]),
        ("? B-PER O", [None, {"S-PER"}, {"O"}]),
    ],
)
def test_an_unknown_word_leaves_its_neighbour_open(tags, expected):
    assert possible_tags(read_tags(tags.split(), tags.split(), "BIO")) == expected


@pytest.mark.parametrize("scheme", ["BIO", "BIOES", "BIOUL", "BMES"])
def test_possible_tags_admit_exactly_the_taggings_that_agree_with_the_file(scheme):
    rng = random.Random(0)
    taggings = [(encode(s, 4, scheme), encode(s, 4, "BIOES")) for s in every_tagging(4)]
    for tags, _ in taggings:
        seen = ["?" if rng.random() < 0.4 else tag for tag in tags]
        sentence = read_tags("abcd", seen, scheme)
        allowed = possible_tags(sentence)
        for other, bioes in taggings:
            agrees = all(ours in ("?", theirs) for ours, theirs in zip(seen, other, strict=True))
            admitted = all(a is None or tag in a for a, tag in zip(allowed, bioes, strict=True))
            assert agrees == admitted
        assert write_tags(sentence, scheme) == seen
        assert ill_formed(seen, sentence, scheme) == []


@pytest.mark.parametrize(
    ("tags", "scheme", "expected"),
    [
        ("O I-X ?", "BIO", [1]),
        ("? B-X O", "BIOES", [1]),
        ("? B-X O", "IOB1", []),
        ("? I-X ?", "IOB1", []),
    ],
)
def test_an_unknown_word_excuses_only_what_it_could_explain(tags, scheme, expected):
    assert ill_formed(tags.split(), read_tags("abc", tags.split(), scheme), scheme) == expected


@pytest.mark.parametrize(
    ("tags", "expected"),
    [("B-X I-X ? O", {0, 1, 2}), ("? I-X O B-X", {0, 1}), ("? B-X I-X O", {0}), ("B-X", set())],
)
def test_an_entity_that_may_run_into_an_unknown_word_is_doubtful(tags, expected):
    assert read_tags(tags.split(), tags.split(), "BIO").doubtful == expected


def test_a_scheme_may_be_named_by_an_alias_but_not_by_anything_else():
    assert encode(SPANS, 6, "bilou") == encode(SPANS, 6, "BIOUL")
    with pytest.raises(AstralError, match="choose from IO, IOB1"):
        encode(SPANS, 6, "BOI")
