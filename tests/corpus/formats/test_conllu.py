import pytest

from astral_allennlp.errors import AstralError


def rows(*tokens):
    """Each token is its id, its form and its MISC, with spaces between."""
    cells = (token.split() for token in tokens)
    return (
        "".join(f"{i}\t{form}\t_\tX\t_\t_\t0\tdep\t_\t{misc}\n" for i, form, misc in cells) + "\n"
    )


@pytest.mark.parametrize("key", ["name", "NER", "NE", "ner"])
def test_tags_are_read_from_misc_among_its_other_fields(read, shown, key):
    first = rows(f"1 Ana Gloss=x|{key}=B-PER|Lang=es", f"2 left {key}=O|SpaceAfter=No", "3 . _")
    corpus = read(f"# newdoc\n# text = Ana left.\n{first}# text = #\n{rows('1 # _')}")
    assert (corpus.format, shown(corpus)) == ("conllu", ["[PER Ana] left .", "#"])
    assert [document.text for document in corpus.documents] == ["Ana left. #"]


def test_a_multi_word_token_is_read_whole_only_if_it_has_the_tag(read, shown):
    on_words = rows("1-2 del _", "1 de NER=O", "2 el NER=B-LOC", "2.1 x _", "3 Cid NER=I-LOC")
    on_token = rows("1-2 del NER=B-LOC", "1 de _", "2 el _", "3 Cid NER=I-LOC")
    assert shown(read(on_words + on_token)) == ["de [LOC el Cid]", "[LOC del Cid]"]


@pytest.mark.parametrize(
    ("declared", "bank", "peru"),
    [
        ("eid-etype-head", "(e1-org-1", "(e2-place-1)e1)"),
        ("entity-GRP", "(org-1", "(place-2)org-1)"),
    ],
)
def test_entity_brackets_nest(read, entities, declared, bank, peru):
    sentence = rows(f"1 Bank Entity={bank}", "2 of _", f"3 Peru Entity={peru}|SpaceAfter=No")
    assert entities(read(f"# global.Entity = {declared}\n{sentence}")) == [
        "org:Bank of Peru",
        "place:Peru",
    ]


def test_a_treebank_with_no_known_key_is_refused_and_read_as_advised(read, entities):
    content = rows("1 Ana Mine=B-PER", "2 left _")
    with pytest.raises(AstralError, match="CoNLL-U with no entities.*--tag-column"):
        read(content)
    assert entities(read(content, tag_column="mine")) == ["PER:Ana"]


def test_tags_in_a_column_of_their_own_make_it_a_column_file(read, entities):
    corpus = read(rows("1 Ana B-PER", "2 left O"))
    assert (corpus.format, entities(corpus)) == ("columns", ["PER:Ana"])


def test_a_short_row_is_refused_with_its_line(read):
    with pytest.raises(AstralError, match="data:4: .* has 2 columns"):
        read(rows("1 Ana NE=B-PER", "2 left _") + "1\thi\n")
