"""The conversion of each corpus's labels to `en`'s convention."""

import json
import random

import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Sentence, Span
from recipes.en.casing import recased_copies
from recipes.en.convention import TYPES, relabel
from recipes.en.corpora import CORPORA
from recipes.en.swaps import swapped_copies
from recipes.en.words import retokenise
from recipes.passages import passages, split

CORPUS = {corpus.name: corpus for corpus in CORPORA}


def parse(marked):
    """`[ the Alps ]LOC` is a span."""
    words, spans, starts = [], [], []
    for item in marked.split():
        if item == "[":
            starts.append(len(words))
        elif item.startswith("]"):
            spans.append(Span(starts.pop(), len(words), item[1:]))
        else:
            words.append(item)
    return Sentence(tuple(words)).with_spans(spans)


def show(sentence):
    """As `parse` reads it, with a `?` after each unknown word."""
    words = [word + "?" * (i in sentence.unknown) for i, word in enumerate(sentence.words)]
    for span in sentence.spans:
        words[span.start] = f"[ {words[span.start]}"
        words[span.end - 1] += f" ]{span.label}"
    return " ".join(words)


def convert(sentence, name):
    return show(relabel(retokenise(sentence), CORPUS[name].labels, CORPUS[name].known))


def convert_file(path, content, name):
    path.write_text(content, encoding="utf-8")
    return [convert(s, name) for document in CORPUS[name].read(path) for s in document]


@pytest.mark.parametrize(
    ("corpus", "theirs", "ours"),
    [
        ("redocred", "a [ South Korean ]LOC film", "a [ South Korean ]MISC film"),
        ("redocred", "[ the Netherlands 's ]LOC coast", "the [ Netherlands ]LOC 's coast"),
        ("redocred", "[ Prime Minister Ana Silva ]PER", "Prime Minister [ Ana Silva ]PER"),
        ("redocred", "[ northern Peru ]LOC", "northern [ Peru ]LOC"),
        ("redocred", "[ Northern Ireland ]LOC", "[ Northern Ireland ]LOC"),
        ("redocred", "[ Stephen King ]PER", "[ Stephen King ]PER"),
        ("redocred", "[ Duchess of Kent ]PER", "Duchess? of? Kent?"),
        ("redocred", "[ Peru ]ORG won [ two ]NUM", "[ Peru ]LOC won two"),
        ("redocred", "[ Leeds , England ]LOC", "[ Leeds ]LOC , [ England ]LOC"),
        ("redocred", "[ three years ]TIME after [ 1848 ]TIME", "three years after [ 1848 ]DATE"),
        ("redocred", "[ The Long May ]MISC in [ tango ]MISC", "[ The Long May ]MISC in tango"),
        ("crossner", "[ Ana ]writer wrote [ odes ]literarygenre", "[ Ana ]PER wrote odes"),
        ("crossner", "[ Io ]astronomicalobject and [ Thai ]misc", "Io? and [ Thai ]MISC"),
        ("wikigold", "an Oslo-based [ Anglo-Irish ]MISC", "an Oslo - based [ Anglo - Irish ]MISC"),
        ("btc", "[ @ ]PER [ ana_s ]PER in [ #Lima ]LOC", "@ana_s in # [ Lima ]LOC"),
        ("btc", "[ Iraqi ]LOC troops", "Iraqi troops"),  # whose O allows MISC
        (
            "sec_filings",
            '[ ACME ]ORG , INC ( " [ Borrower ]PER " )',
            '[ ACME , INC ]ORG ( " Borrower " )',
        ),
    ],
)
def test_a_corpus_is_relabelled_in_our_convention(corpus, theirs, ours):
    assert convert(parse(theirs), corpus) == ours


@pytest.mark.parametrize(
    "marked",
    [
        "on [ Monday , 3rd of May 1990 ]DATE at 9:30",
        "by [ Sept. 4 , 2011 ]DATE or [ 12/05/2012 ]DATE",
        "the [ 1990s ]DATE and the [ 19th century ]DATE",
        "since [ 1848 ]DATE or in [ May ]DATE",
        "we may march for 3 days",
        "May? I have 2000? of them",
    ],
)
def test_dates_are_found_by_rule_and_doubtful_ones_left_unknown(marked):
    words = parse(marked.replace("?", "")).words
    assert show(relabel(Sentence(words), {}, TYPES)) == marked


def test_docred_mentions_are_placed_in_their_sentences(tmp_path):
    mentions = [{"sent_id": 1, "pos": [1, 2], "type": "PER"}]
    content = json.dumps([{"sents": [["Hello"], ["Ask", "Ana"]], "vertexSet": [mentions]}])
    assert convert_file(tmp_path / "a.json", content, "redocred") == ["Hello", "Ask [ Ana ]PER"]


def test_gum_keeps_the_names_inside_its_noun_phrases(tmp_path):
    rows = [
        ("President", "NNP", 2, "nmod:desc", "Entity=(1-person-new"),
        ("Ana", "NNP", 4, "nsubj", "_"),
        ("Silva", "NNP", 2, "flat", "Entity=1)"),
        ("sent", "VBD", 0, "root", "_"),
        ("him", "PRP", 4, "iobj", "Entity=(2-person-new)"),
        ("the", "DT", 7, "det", "Entity=(3-organization-new"),
        ("Bank", "NNP", 4, "obj", "_"),
        ("of", "IN", 9, "case", "_"),
        ("Peru", "NNP", 7, "nmod", "Entity=(4-place-new)3)"),
        ("near", "IN", 12, "case", "_"),
        ("Ica", "NNP", 12, "compound", "Entity=(5-place-new"),
        ("town", "NN", 4, "obl", "Entity=5)|SpaceAfter=No"),
    ]
    content = "# text = …\n" + "".join(
        f"{number}\t{word}\t_\t_\t{tag}\t_\t{head}\t{relation}\t_\t{rest}\n"
        for number, (word, tag, head, relation, rest) in enumerate(rows, 1)
    )
    assert convert_file(tmp_path / "a.conllu", content, "gum") == [
        "President [ Ana Silva ]PER sent him the [ Bank of Peru ]ORG near Ica? town"
    ]


def test_litbank_keeps_the_names_inside_its_noun_phrases(tmp_path):
    content = (
        "Mr. B-PER O\nVane I-PER O\nmet O O\nthe B-PER O\nRector I-PER O\nof I-PER O\n"
        "Elmham I-PER B-GPE\n\nHis B-PER O\nwife I-PER O\nsaw O O\nhis O O\nface O O\n"
    )
    assert convert_file(tmp_path / "a.tsv", content, "litbank") == [
        "Mr. [ Vane ]PER met the Rector? of [ Elmham ]LOC",
        "His wife saw his face",
    ]


def test_no_document_is_in_two_splits():
    documents = [list(passages([Sentence((str(n),) * 200)] * 2)) for n in range(40)]
    splits = {name: {p[0].words[0] for p in part} for name, part in split(documents).items()}
    assert {name: len(part) for name, part in splits.items()} == {"train": 34, "test": 4, "dev": 2}
    assert len(set().union(*splits.values())) == 40


def test_a_copy_in_another_case_keeps_its_labels():
    copies = recased_copies([(parse(f"[ Ana ]PER sang {n}"),) for n in range(200)], 0.3)
    assert {show(sentence).rpartition(" ")[0] for (sentence,) in copies} == {
        "[ ana ]PER sang",
        "[ Ana ]PER Sang",
        "[ ANA ]PER SANG",
    }


def test_a_swap_moves_the_other_entities_with_their_words():
    peru = Sentence(("Peru", "hosts", "Ana"), (Span(0, 1, "LOC"), Span(2, 3, "PER")))
    korea = Sentence(("in", "South", "Korea"), (Span(1, 3, "LOC"),))
    stream = swapped_copies([peru, korea], random.Random(0))
    assert {show(next(stream)) for _ in range(50)} == {
        *("[ Peru ]LOC hosts [ Ana ]PER", "[ South Korea ]LOC hosts [ Ana ]PER"),
        *("in [ Peru ]LOC", "in [ South Korea ]LOC"),
    }


def test_a_local_file_that_differs_from_upstream_is_refused_and_kept(tmp_path):
    path = tmp_path / "wikigold/wikigold.conll.txt"
    path.parent.mkdir()
    path.write_text("Ana I-PER\n")
    with pytest.raises(AstralError, match="differs from https://"):
        list(CORPUS["wikigold"].upstream.fetch(tmp_path))
    assert path.read_text() == "Ana I-PER\n"
