import json
import random

import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.text.affixes import AffixRules

PARTS = [
    *"()[].,'\"-/:;!?$%#@&*_<>=",
    "...",
    "'s",
    "km",
    "5",
    "10",
    "Ab",
    "ab",
    "A",
    "x.com",
    "US$",
]


@pytest.mark.parametrize("language", ["en", "de", "tr"])  # Turkish has a pattern of whole words
def test_stored_rules_split_as_spacy_does(language):
    import spacy

    oracle, rng = spacy.blank(language).tokenizer, random.Random(0)
    rules = AffixRules.from_json(AffixRules.of_language(language).to_json())
    cases = [case for case in oracle.rules if len(case.split()) == 1]
    with_marks = [case for case in cases if not case.isalpha()]
    for _ in range(2000):
        kinds = rng.choices([cases, with_marks, PARTS], [1, 1, 3], k=rng.randint(1, 5))
        piece = "".join(map(rng.choice, kinds))
        assert rules.split(piece) == [token.text for token in oracle(piece)]


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"version": 2}, AstralError),
        ({"special_cases": {"a.b": ["a", "c"]}}, ValueError),
        ({"suffix": "("}, AstralError),
    ],
)
def test_damaged_rules_are_refused(change, error):
    stored = json.loads(AffixRules.of_language("en").to_json()) | change
    with pytest.raises(error):
        AffixRules.from_json(json.dumps(stored)).split("a-b")
