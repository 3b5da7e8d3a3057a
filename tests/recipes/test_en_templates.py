"""The text that is generated for `en`, and the text that is held out to judge it."""

import random
import re
from itertools import islice

import pytest

from astral_allennlp.text.document import Sentence, Span
from recipes.en.fillers import find_common_words, find_names
from recipes.en.generated import TEMPLATES, everyday_texts, news_items, tables
from recipes.en.grammar import Grammar, read_groups, to_passage, unmark
from recipes.en.held_out import NAMELESS, held_out_kinds


@pytest.fixture(scope="module")
def groups():
    """The real templates, with one word for each slot that the corpora would fill."""
    from_corpora = {name: ["Filler"] for name in find_names([]) | find_common_words([], [])}
    return from_corpora | {k: v for path in TEMPLATES for k, v in read_groups(path).items()}


def entities(passage):
    return [(" ".join(s.words[e.start : e.end]), e.label) for s in passage for e in s.spans]


def test_a_template_is_filled_and_its_entities_fall_on_their_words():
    groups = {"name": ["[{family}, Ana]PER"], "family": ["Silva-Paz"], "verb": ["<ask|ask>"]}
    marked = Grammar(groups, random.Random(0)).expand("{Verb} {NAME} ¶ at {07-07} in [Lima]LOC")
    assert unmark(marked)[0] == "Ask SILVA-PAZ, ANA\nat 07 in Lima"
    assert entities(to_passage(marked)) == [("SILVA - PAZ , ANA", "PER"), ("Lima", "LOC")]


def test_marked_text_keeps_its_entities_in_lower_case():
    assert unmark("Hi [Ana]PER [sic]".lower()) == ("hi ana [sic]", [Span(3, 6, "PER")])


def test_a_weight_repeats_a_template(tmp_path):
    (tmp_path / "a.txt").write_text("# A comment\n\n== verb\n2* ask\ntell\n")
    assert read_groups(tmp_path / "a.txt") == {"verb": ["ask", "ask", "tell"]}


def test_no_two_files_define_one_group():
    names = [name for path in TEMPLATES for name in read_groups(path)]
    assert len(names) == len(set(names))


def test_every_template_expands_and_leaves_no_markup(groups):
    grammar = Grammar(groups, random.Random(0))
    for template in (each for group in groups.values() for each in dict.fromkeys(group)):
        for _ in range(5):
            text, _ = unmark(grammar.expand(template))
            assert not re.search(r"[{}\[\]¶]|\S\||\|\S", text), template


def test_each_stream_gives_labelled_sentences(groups):
    for stream in tables, news_items, everyday_texts:
        labels = {label for each in islice(stream(groups), 300) for _, label in entities(each)}
        assert labels >= {"PER", "ORG", "LOC", "DATE"}


def test_only_sentences_that_can_hold_no_name_become_nameless_prose():
    texts = (
        "The train was n't late .",
        "I like my new Xbox",
        "we had thai food",
        "ask @ana about it",
    )
    sentences = [Sentence(tuple(text.split())) for text in texts]
    sentences.append(Sentence(("ask", "ana", "about", "it"), (Span(1, 2, "PER"),)))
    found = find_common_words([], sentences)
    assert found["corpus_sentence"] == ["The train wasn't late."]
    assert found["corpus_fragment"] == ["train wasn't late."]


def test_dev_and_test_have_every_kind_and_share_no_text():
    dev, test = held_out_kinds("dev"), held_out_kinds("test")
    assert dev.keys() == test.keys()
    for kind in dev:
        assert {gold.text for gold in dev[kind]}.isdisjoint(gold.text for gold in test[kind])
        assert any(gold.entities for gold in test[kind]) == (kind != NAMELESS)
