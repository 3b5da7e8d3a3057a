import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.errors import AstralError

FIRST = [("Ana", "(PERSON*"), ("Paz", "*)"), ("-LRB-", "*"), ("Thai", "(NORP)"), ("/.", "*")]


def part(genre, *sentences):
    lines = [f"#begin document ({genre}/x/00/x_0001); part 000"]
    for predicates, sentence in enumerate(sentences):
        for i, (word, entity) in enumerate(sentence):
            roles = "  (ARG0*)" * predicates
            lines.append(f"{genre}/x/00/x_0001  0  {i} {word:>8}  NN  * - - - - {entity}{roles}  -")
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def test_a_tree_is_read_without_its_unlabelled_genre_or_other_files(tmp_path, shown):
    files = {
        "english/nw/a.v4_gold_conll": part("nw", FIRST, [("#", "*")]) + part("nw", [("Hi", "*")]),
        "english/nw/a.v4_auto_conll": part("nw", FIRST),
        "english/pt/b.gold_conll": part("pt", [("Amen", "*")]),
        "arabic/nw/c.gold_conll": part("nw", FIRST),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    corpus = read_corpus(tmp_path)
    assert shown(corpus) == ["[PERSON Ana Paz] ( [NORP Thai] .", "#", "Hi"]
    assert (corpus.format, len(corpus.documents)) == ("ontonotes", 2)
    assert "pt genre" in corpus.notes[0]


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ([("a", "*"), ("b", "(ORG*")], "data:3: the bracket .* is never closed"),
        ([("a", "*"), ("b", "*)")], "data:3: the bracket .* closes none"),
        ([("[WORD]", "*")], "data:2: this is a skeleton"),
    ],
)
def test_broken_brackets_and_skeletons_are_refused(read, sentence, message):
    with pytest.raises(AstralError, match=message):
        read(part("nw", sentence))
