import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from astral_allennlp import Entity
from astral_allennlp.deploy.spacy.annotation import annotate


def tagged(words, *entities, ents=(), blocked=(), overwrite=False):
    doc = Doc(spacy.blank("xx").vocab, words)
    doc.set_ents([Span(doc, *place) for place in ents], blocked=[doc[i : i + 1] for i in blocked])
    places = ((doc.text.index(text), text, label, score) for text, label, score in entities)
    found = [Entity(text, label, at, at + len(text), 0, 0, p) for at, text, label, p in places]
    annotate(doc, found, "astral", overwrite)
    return doc


def listed(spans):
    return [(span.text, span.label_, span._.astral_score) for span in spans]


def test_scores_outlast_serialising_and_merging_tokens():
    entities = [("Ana Silva", "PER", 0.9), ("Lima", "LOC", 0.6)]
    doc = tagged(["Ana", "Silva", "left", "Lima"], *entities)
    vocab = spacy.blank("xx").vocab
    (binned,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)
    merged = spacy.pipeline.merge_entities(doc.copy())
    for copy in doc, binned, Doc(vocab).from_bytes(doc.to_bytes()), merged:
        assert listed(copy.ents) == entities


def test_any_other_span_has_no_score():
    doc = tagged(["Ana", "left"], ("Ana", "PER", 0.9))
    others = Span(doc, 0, 2, "PER"), Span(doc, 0, 1, "LOC"), doc[1:]
    assert [span._.astral_score for span in others] == [None] * 3


def test_entities_inside_a_token_are_widened_with_a_warning_and_all_kept_in_the_group(caplog):
    doc = tagged(["to", "Lima/Acme"], ("Lima", "LOC", 0.6), ("Acme", "ORG", 0.8))
    assert "widened" in caplog.text
    assert listed(doc.ents) == [("Lima/Acme", "ORG", 0.8)]
    assert listed(doc.spans["astral"]) == [("Lima/Acme", "LOC", 0.6), ("Lima/Acme", "ORG", 0.8)]
    assert doc.spans["astral"].attrs["offsets"] == [(3, 7, "LOC"), (8, 12, "ORG")]


@pytest.mark.parametrize(
    "overwrite, ents",
    [
        (False, [("Bank of Peru", "BANK", None), ("Ana", "PER", 0.9), ("today", "DATE", None)]),
        (True, [("Peru", "LOC", 0.7), ("Ana", "PER", 0.9)]),
    ],
)
def test_earlier_entities_win_unless_told_otherwise(overwrite, ents):
    found = [("Peru", "LOC", 0.7), ("Ana", "PER", 0.9)]
    words, earlier = (
        ["Bank", "of", "Peru", "hired", "Ana", "today"],
        [(0, 3, "BANK"), (5, 6, "DATE")],
    )
    doc = tagged(words, *found, ents=earlier, overwrite=overwrite)
    assert listed(doc.ents) == ents
    assert listed(doc.spans["astral"]) == found


@pytest.mark.parametrize("prepare", [lambda doc: doc, Doc.copy], ids=["itself", "a copy"])
def test_the_span_group_follows_tokens_that_are_merged_or_split(prepare):
    entities = [("Ana Maria Silva", "PER", 0.9), ("New York", "LOC", 0.6)]

    def merged():
        doc = tagged(["Ana", "Maria", "Silva", "left", "New", "York"], *entities)
        return spacy.pipeline.merge_entities(prepare(doc))

    vocab = spacy.blank("xx").vocab
    (binned,) = DocBin().from_bytes(DocBin(docs=[merged()]).to_bytes()).get_docs(vocab)
    copies = merged().copy(), Doc(vocab).from_bytes(merged().to_bytes()), Doc.from_docs([merged()])
    for doc in merged(), binned, *copies:
        assert [(span.start, span.end) for span in doc.spans["astral"]] == [(0, 1), (2, 3)]

    doc = merged()
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[1], ["le", "ft"], heads=[(doc[1], 1), doc[0]])
    assert listed(doc.spans["astral"]) == entities


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_blocked_token_is_in_no_entity_and_stays_blocked(overwrite):
    found = [("Ana Silva", "PER", 0.9), ("Lima", "LOC", 0.6)]
    doc = tagged(["Ana", "Silva", "left", "Lima"], *found, blocked=[1], overwrite=overwrite)
    assert listed(doc.ents) == found[1:]
    assert [token.ent_iob_ for token in doc] == ["O", "B", "O", "B"]
