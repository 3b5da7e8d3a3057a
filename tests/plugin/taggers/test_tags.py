from itertools import product

import pytest
from allennlp.data import Vocabulary

from astral_allennlp.corpus.schemes import decode, encode
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.tags import TagSet
from astral_allennlp.text.document import Sentence, Span

NAMES = ("O", *(f"{prefix}-{label}" for label in "XY" for prefix in "BIES"))


def test_the_legal_paths_are_exactly_the_encodings_of_spans():
    start, pairs, end = (legal.tolist() for legal in TagSet(NAMES).legal_moves())
    for path in product(range(len(NAMES)), repeat=3):
        tags = [NAMES[tag] for tag in path]
        legal = start[path[0]] and pairs[path[0]][path[1]] and pairs[path[1]][path[2]]
        assert (legal and end[path[2]]) == (encode(decode(tags), 3, "BIOES") == tags)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["O"], "no entities"),
        (["O", "B-X", "I-X"], "BIOES"),
        ([f"S-{n}" for n in range(251)], "251 entity types"),
    ],
)
def test_labels_that_cannot_be_learned_are_refused(labels, message):
    with pytest.raises(AstralError, match=message):
        TagSet.from_vocabulary(Vocabulary(tokens_to_add={"labels": labels}))


@pytest.mark.parametrize("known", [None, {"X"}, {"X", "Y"}, {"X", "Z"}])
def test_the_allowed_paths_are_those_with_the_same_entities_of_the_known_types(known):
    tags = TagSet(NAMES)
    sentence = Sentence(tuple("abc"), (Span(2, 3, "X"),), known_types=known and frozenset(known))
    allowed = tags.allowed([sentence], 4)[0].tolist()
    assert tags.is_partial(sentence) == (known is not None and "Y" not in known)
    for path in product(range(len(NAMES)), repeat=3):
        spans = tags.spans(path)
        if encode(spans, 3, "BIOES") == [NAMES[tag] for tag in path]:
            agrees = tuple(s for s in spans if not known or s.label in known) == sentence.spans
            assert all(allowed[i][tag] for i, tag in enumerate(path)) == agrees
