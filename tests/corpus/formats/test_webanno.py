import pytest

from astral_allennlp.errors import AstralError

NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"


def export(layers, *rows):
    header = "".join(f"#T_SP={layer}\n" for layer in layers)
    body = "".join(row.replace(" ", "\t") + "\t\n" if row else "\n#Text=…\n" for row in ("", *rows))
    return f"#FORMAT=WebAnno TSV 3.3\n{header}\n{body}"


def test_numbered_spans_join_their_tokens_and_stacked_ones_nest(read, shown, entities):
    corpus = read(
        export(
            ["de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue", NAMED_ENTITY],
            "1-1 0-3 Ana NNP Q1 PER",
            "1-2 4-6 Bo NNP * PER",
            "1-3 6-7 \\; : _ _",
            "",
            "2-1 8-11 New NNP *[1]|*[2] SPORTS\\_TEAM[1]|LOC[2]",
            "2-2 12-16 York NNP *[1]|*[2] SPORTS\\_TEAM[1]|LOC[2]",
            "2-3 17-19 FC NNP *[1] SPORTS\\_TEAM[1]",
        )
    )
    assert shown(corpus) == ["[PER Ana] [PER Bo] ;", "[SPORTS_TEAM New York FC]"]
    assert entities(corpus)[2:] == ["SPORTS_TEAM:New York FC", "LOC:New York"]
    assert (corpus.format, corpus.documents[0].text) == ("webanno", "Ana Bo;\nNew York FC")


def test_a_sub_token_counts_utf16_units(read, entities):
    rows = ["1-1 0-2 😀 _", "1-2 3-14 😀Berliners _", "1-2.1 5-11 Berlin LOC"]
    assert entities(read(export(["webanno.custom.Name|kind"], *rows))) == ["LOC:Berlin"]


def test_a_span_with_no_label_is_unknown_unless_its_layer_has_no_features(read, entities, warned):
    corpus = read(export([NAMED_ENTITY], "1-1 0-3 Ana * *"))
    assert (entities(corpus), warned(corpus, "no label")) == ([], 1)
    assert corpus.documents[0].sentences[0].unknown == {0}
    assert entities(read(export(["webanno.custom.Drug|"], "1-1 0-4 Zinc *"))) == ["Drug:Zinc"]


def test_of_several_layers_one_is_named_and_another_can_be_chosen(read, entities, warned):
    content = export(["webanno.custom.Role|kind", NAMED_ENTITY], "1-1 0-3 Ana boss * PER")
    assert (entities(read(content)), warned(read(content), "Role.kind could be")) == (
        ["PER:Ana"],
        1,
    )
    assert entities(read(content, tag_column="Role.kind")) == ["boss:Ana"]


def test_a_short_row_is_refused_with_its_line(read):
    with pytest.raises(AstralError, match="data:6: column 5.* is missing"):
        read(export([NAMED_ENTITY], "1-1 0-3 Ana"))
