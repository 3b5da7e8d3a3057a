import random
from dataclasses import replace

import pytest

from astral_allennlp.text.document import Sentence, Span
from recipes.en.grammar import Grammar, read_groups, unmark
from recipes.multi.corpora import CORPORA, convert
from recipes.multi.generated import LAYOUTS, TEMPLATES
from recipes.multi.raw_text import as_written, tokenised
from recipes.multi.readers import read_klue, read_turkish, read_universal_documents
from recipes.scoring import Gold


def names(gold):
    return [(gold.text[span.start : span.end], span.label) for span in gold.entities]


@pytest.mark.parametrize(
    ("read", "content", "text", "name"),
    [
        (
            read_universal_documents,
            '# newdoc\n# text = "在 北京\n1\t"\tO\t-\n2\t在\tO\t-\n3\t北京\tB-LOC\t-\n',
            '"在 北京',
            "北京",
        ),
        (read_klue, "## x\n서\tB-LOC\n울\tI-LOC\n에\tO\n \tO\n가\tO\n", "서울에 가", "서울"),
        (read_turkish, "Van B-LOC\nGölü'ne I-LOC\ngit O\n. O\n", "Van Gölü'ne git.", "Van Gölü"),
    ],
)
def test_a_corpus_is_read_as_it_was_written(tmp_path, read, content, text, name):
    (tmp_path / "file.conll").write_text(content, encoding="utf-8")
    (gold,) = map(as_written, read(tmp_path / "file.conll"))
    assert (gold.text, names(gold)) == (text, [(name, "LOC")])


def test_only_a_named_date_is_a_date_and_a_number_is_nothing():
    (japanese,) = (corpus for corpus in CORPORA if corpus.domain == "Japanese")
    spans = Span(0, 2, "DATE"), Span(2, 4, "DATE"), Span(4, 5, "GPE"), Span(5, 6, "QUANTITY")
    sentence = convert(Sentence(("1999", "年", "3", "年間", "東京", "5"), spans), japanese)
    assert (sentence.spans, sentence.unknown) == (
        (spans[0], replace(spans[2], label="LOC")),
        {2, 3},
    )


def test_a_name_that_the_tagger_could_not_cut_out_is_unknown_and_not_outside():
    text, entities = unmark("[北京]LOC的 [Lima]LOC-Quito [Ana's]PER")
    (sentence,) = tokenised(Gold(text, tuple(entities), (), ())).sentences
    assert sentence.words == ("北", "京", "的", "Lima-Quito", "Ana", "'s")
    assert (sentence.spans, sentence.unknown) == ((Span(0, 2, "LOC"), Span(4, 5, "PER")), {3})


@pytest.mark.parametrize("language", TEMPLATES)
def test_each_languages_templates_leave_no_markup_and_name_people_and_places(language):
    lent = {"corpus_given": ["Ana"], "corpus_family": ["Paz"], "corpus_town": ["Lima"]}
    groups = lent | read_groups(LAYOUTS) | read_groups(TEMPLATES[language])
    grammar = Grammar(groups, random.Random(0))
    texts, entities = zip(*(unmark(grammar.expand("{text}")) for _ in range(200)), strict=True)
    assert set("".join(texts)).isdisjoint("<>{}[]|")
    assert {span.label for each in entities for span in each} == {"PER", "LOC", "ORG", "DATE"}
