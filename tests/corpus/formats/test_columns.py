import gzip

import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.schemes import possible_tags
from astral_allennlp.errors import AstralError
from astral_allennlp.text.tokeniser import Tokeniser

SENTENCES = [
    [("Ana", "B-PER"), ("Paz", "I-PER"), ("left", "O"), ("Lima", "B-LOC")],
    [("Oslo", "B-LOC"), ("won", "O"), ("1996", "O")],
]
EXPECTED = ["[PER Ana Paz] left [LOC Lima]", "[LOC Oslo] won 1996"]


def table(row, gap="\n"):
    """`row` may use the word w, its tag t, its index i and its sentence's number s."""
    return gap.join(
        "".join(row.format(w=w, t=t, i=i, s=s) + "\n" for i, (w, t) in enumerate(sentence, 1))
        for s, sentence in enumerate(SENTENCES, 1)
    )


CLEAN = table("{w}\t{t}")
SAME = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "no final newline": CLEAN.rstrip(),
    "several blank lines": "\n\n" + table("{w}\t{t}", "\n\n\n") + "\n\n",
    "a lone tab": table("{w}\t{t}", "\t\n"),
    "a lone space": table("{w} {t}", " \n"),
    "runs of spaces": table("  {w:8} {t} "),
    "tabs and spaces": CLEAN.replace("\t", " ", 2),
    "tabs that line up": CLEAN.replace("\t", "\t\t", 2),
    "trailing tabs": table("{w}\t{t}\t"),
    "gzip": gzip.compress(CLEAN.encode()),
    "part of speech": table("{w} NN {t}"),
    "chunks": table("{w} NN I-NP {t}"),
    "chunks last": table("{w} {t} I-NP"),
    "index": table("{i}\t{w}\t{t}\t-\t-"),
    "index and no blank lines": table("{i}\t{w}\t{t}", ""),
    "tag first": table("{t}\t{w}"),
    "tag in the middle": table("{w} {t} NN"),
    "prefixes in lower case": CLEAN.replace("B-", "b_").replace("\tO", "\to"),
    "header": "Token\tNER tag\n" + CLEAN,
    "header of a tag-first file": "label word\n" + table("{t} {w}"),
    "header repeated": "word\ttag\n" + table("{w}\t{t}", "word\ttag\n"),
    "comments": table("{i}\t{w}\t{t}", "\n# sent_id = 2\n# text = Oslo won O\n#\n"),
    "CSV": "sentence_id,word,tag\n" + table("{s},{w},{t}", ""),
    "CSV with no header": table("{s},{w},{t}", ""),
    "CSV with the id last": table("{w},{t},{s}", ""),
    "CSV with blank rows": table("{w},{t}", ",\n"),
    "CSV with a stray row": "sentence,word,tag\n"
    + table("{s},{w},{t}", "").replace("\n", "\n,,\n", 1),
    "CSV with numbered breaks": ",word,tag\n" + table("1{s}{i},{w},{t}", "120,,\n"),
    "CSV all quoted": '"Sent","Word","Tag"\n' + table('"{s}","{w}","{t}"', ""),
    "CSV with notes": "id,word,tag,notes\n"
    + table("{s},{w},{t},", "").replace(",\n", ",sure?\n", 1),
    "CSV with quoted comments": '"# text = a, b","",""\n' + table("{i},{w},{t}", '"# s = 2"\n'),
    "semicolons": "sep=;\nsentence;word;tag\n" + table("{s};{w};{t}", ""),
    "bars": table("{w}|{t}"),
    "TSV all quoted": table('"{w}"\t"{t}"'),
    "TSV with ids": "tag\tword\tSentence #\n" + table("{t}\t{w}\ts{s}", ""),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_file(read, shown, content):
    corpus = read(content)
    assert shown(corpus) == EXPECTED
    assert len(corpus.documents) == 2
    assert not corpus.warnings


@pytest.mark.parametrize(
    ("top", "warning"),
    [
        ("Labels, batch 2,\n,,\nsentence,word,tag\n", ":1: lines above the header were skipped"),
        ("frase,palabra,etiqueta\n", ":1: a row with no tag was taken for a header"),
    ],
)
def test_titles_and_foreign_headers_are_skipped_with_a_warning(read, shown, top, warning):
    corpus = read(top + table("{s},{w},{t}", ""))
    assert shown(corpus) == EXPECTED
    assert [warning in str(notice) for notice in corpus.warnings] == [True]


def test_a_sentence_id_may_stand_on_its_first_row_only(read, shown):
    rows = ["Sentence #,Word,POS,Tag", "Sentence: 1,Ana,NNP,B-per", ',",",",",O', ',"""",``,O']
    rows += ["Sentence: 2,NA,NNP,B-org"]
    assert shown(read("\n".join(rows))) == ['[per Ana] , "', "[org NA]"]


def test_a_comma_that_was_not_quoted_is_still_a_word(read, shown):
    assert shown(read("Ana,B-PER\n,,O\nhi,O\n")) == ["[PER Ana] , hi"]


def test_quotation_marks_are_words_unless_a_spreadsheet_wrote_them(read, shown):
    assert shown(read('"\tO\nAna\tB-PER\n"\tO\n"hi"\tO\n')) == ['" [PER Ana] " "hi"']
    assert shown(read('""""\tO\nAna\tB-PER\n"1,5"\tO\n')) == ['" [PER Ana] 1,5']


def test_of_two_tag_columns_the_last_is_read_and_named(read, shown):
    content = "Ana B-PER B-ORG\nleft O O\n"
    corpus = read(content)
    assert shown(corpus) == ["[ORG Ana] left"]
    assert "column 3 was read as the tags, but column 2 could be" in str(corpus.warnings[0])
    chosen = read(content, tag_column=2)
    assert (shown(chosen), chosen.warnings) == (["[PER Ana] left"], ())


def test_in_a_numbered_file_the_first_tag_column_is_the_outer_layer(read, shown):
    corpus = read("1\tReal\tB-ORG\tO\n2\tMadrid\tI-ORG\tB-LOC\n")
    assert shown(corpus) == ["[ORG Real Madrid]"]
    assert "column 3 was read" in str(corpus.warnings[0])


def test_columns_are_chosen_by_number_or_by_name(read, shown):
    content = "lemma\tshape\tmine\nana\tAna\tB-PER\n"
    assert shown(read(content, word_column="Shape", tag_column="mine")) == ["[PER Ana]"]
    assert shown(read(content, word_column="2", tag_column=-1)) == ["[PER Ana]"]
    with pytest.raises(AstralError, match="no column 9; they are 1 to 3"):
        read(content, tag_column=9)


@pytest.mark.parametrize("gap", ["\t", " "])
def test_a_hash_starts_a_word_unless_the_line_is_a_comment(read, shown, gap):
    content = "# text = #Lima #\n#Lima\tB-location\n#\tO\n\n# a remark\n#\tO\nhi\tO\n"
    assert shown(read(content.replace("\t", gap))) == ["[location #Lima] #", "# hi"]


@pytest.mark.parametrize(
    "content",
    [
        "-DOCSTART- -X- -X- O\n\nAna\tB-PER\n\nhi\tO\n\n-DOCSTART- -X- -X- O\n\nBo\tB-PER\n",
        "-DOCSTART-\nAna B-PER\n\nhi O\n-DOCSTART-\nBo B-PER\n",
        "Ana B-PER\n\nhi O\n\n-DOCSTART- O\n\nBo B-PER\n\n-DOCSTART- O\n",
        "# newdoc id = a\nAna B-PER\n\nhi O\n\n# newdoc id = b\nBo B-PER\n",
        "doc_id,sentence_id,word,tag\n1,1,Ana,B-PER\n1,2,hi,O\n2,2,Bo,B-PER\n",
    ],
)
def test_documents_are_parted_at_their_markers(read, content):
    assert [document.words for document in read(content).documents] == [["Ana", "hi"], ["Bo"]]


def test_a_document_id_does_not_part_the_words_of_a_sentence(read, shown):
    content = "document_id,sentence_id,word,tag\n" + table("1,{s},{w},{t}", "")
    assert shown(read(content)) == EXPECTED


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("IO", "I-PER I-PER I-PER O I-LOC"),
        ("IO", "PER PER PER O LOC"),
        ("BIO", "B-PER I-PER I-PER O B-LOC"),
        ("BIOES", "B-PER I-PER E-PER O S-LOC"),
        ("BIOUL", "B-PER I-PER L-PER O U-LOC"),
        ("BMES", "B-PER M-PER E-PER O S-LOC"),
    ],
)
def test_every_scheme_gives_the_same_spans(read, shown, scheme, tags):
    words = ["Ana", "de", "Paz", "left", "Lima"]
    corpus = read("".join(f"{w} {t}\n" for w, t in zip(words, tags.split(), strict=True)))
    assert shown(corpus) == ["[PER Ana de Paz] left [LOC Lima]"]
    assert (corpus.scheme, corpus.warnings) == (scheme, ())


@pytest.mark.parametrize(
    ("content", "scheme", "expected"),
    [
        ("Lima U-LOC", "BIOUL", "[LOC Lima]"),
        ("Ana I-PER\nBo B-PER", "IOB1", "[PER Ana] [PER Bo]"),
        ("I O\nsaw O\nflu B\nA I", "BIO", "I saw [ENTITY flu A]"),
    ],
)
def test_a_scheme_is_told_from_little(read, shown, content, scheme, expected):
    corpus = read(content)
    assert (corpus.scheme, shown(corpus)) == (scheme, [expected])


def test_ill_formed_tags_are_repaired_and_counted_with_their_lines(read, shown):
    corpus = read("hi O\nAna I-PER\n\nBo B-PER.NAM\nkid I-PER.NOM\n")
    assert shown(corpus) == ["hi [PER Ana]", "[PER.NAM Bo] [PER.NOM kid]"]
    (warning,) = corpus.warnings
    assert warning.lines == (2, 5)
    assert "data:2: tags that break the BIO scheme" in str(warning) and "2 cases" in str(warning)


@pytest.mark.parametrize(
    "word", ["", " ", "\u3000", "\xa0", "\u200b", "\u2028", "\x85", "New York"]
)
def test_odd_tokens_are_kept(read, word):
    (document,) = read(f"in\tO\n{word}\tB-LOC\nRome\tO\n").documents
    assert document.words == ["in", word, "Rome"]


@pytest.mark.parametrize("word", ["", "\u3000", "\xa0"])
def test_blank_tokens_are_kept_between_spaces_too(read, word):
    assert read(f"in O\n{word} O\nRome B-LOC\n").documents[0].words == ["in", word, "Rome"]


def test_a_question_mark_is_an_unknown_tag(read):
    corpus = read("Ana B-PER\nPaz ?\n? O\n")
    assert possible_tags(corpus.documents[0].sentences[0]) == [{"B-PER", "S-PER"}, None, {"O"}]
    assert not corpus.warnings


def test_a_long_sentence_is_read_whole(read):
    corpus = read("word O\n" * 2499 + "Ana B-PER\n")
    (sentence,) = corpus.documents[0].sentences
    assert (len(sentence.words), sentence.spans[0].start) == (2500, 2499)


def test_positions_after_chinese_characters_are_removed(read):
    corpus = read("杭0\tB-GPE\n州1\tI-GPE\n310\tO\n" + "好0\tO\n" * 9 + "\ufffd\ufffd0\tO\n")
    assert corpus.documents[0].text == "杭州3" + "好" * 9 + "\ufffd\ufffd"
    assert corpus.tokeniser == Tokeniser(characters=True)
    assert "position" in corpus.notes[0]


def test_words_that_only_end_in_digits_are_left_alone(read):
    assert read("A4 B-MISC\nB52 B-MISC\n").documents[0].words == ["A4", "B52"]


def test_numbered_tags_are_read_with_a_list_of_labels(read, shown):
    assert shown(read("Ana 1\nleft 0\n", labels=["O", "B-PER"])) == ["[PER Ana] left"]


def test_a_stray_cell_does_not_turn_the_index_into_the_words(read):
    rows = [f"{'n/a' if i == 3 else i}\tw{chr(96 + i)}\tO\n" for i in range(1, 21)]
    assert read("".join(rows)).word_column == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ana B-PER\nleft\nLima B-LOC\n", "data:2: a column is missing"),
        ("Ana NNP B-PER\nleft O\nLima NNP B-LOC\n", "data:2: a column is missing"),
        ("Ana\tB-PER\n\n#Lima\nhi\tO\n", "data:3: a column is missing"),
        ("Ana\tB-PER\nleft\t\nhi\tO\n", "data:2: the tag is missing"),
        ("in O\nNew York B-LOC\nhi O\n", "data:2: there is an extra column"),
        ("hi\tO\nAna\tB-a,B-b\n", "data:2: 'B-a,B-b' is several tags"),
        ("Ana\tB-a,B-b\nhi\tO\n", "data:1: 'B-a,B-b' is several tags"),
        ("a\tO\nb\tO\nAna left\tB-PER O\n", "data:3: 'B-PER O' is several tags"),
        ("Ana B-PER\nleft 0\nhi O\n", "data:2: '0' is not a tag"),
        ("hi O\nAna B-PER\nLima LOC\n", "data:3: 'LOC' is not a tag"),
        ("hi O\nAna B-\nho O\n", "data:2: 'B-' is not a tag"),
        ("Ana 1\nleft 0\n", "data:1: the tags are numbers.*--labels"),
        ('Ana,B-PER\n",O\nhi,O\n",O\n', "data:2: a word runs over a line end"),
        ("\tO\n\tB-PER\n", "should hold the words, is empty"),
        ("Ana left Lima.\nShe came back.\n", "data:1: no column holds tags"),
        ("Ana\nleft\n", "data:1: .*unlabelled text"),
        ("hi O\nPerú B-LOC\n".encode("latin-1"), "data:2: .*`encoding` option"),
        (CLEAN.encode("utf-16"), "data:1: .*`encoding` option"),
        (CLEAN.encode("utf-16-le"), "data:1: .*`encoding` option"),
        ("O\nB-PER\n", "data:1: there is only one column"),
        ("hi O\n" + "x" * 100_001, "data:2: the line has over 100,000 characters"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_fault_gets_one_message_with_its_line(read, content, message):
    with pytest.raises(AstralError, match=message):
        read(content)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_the_encoding_option_reads_other_bytes(read, shown, encoding):
    assert shown(read("Perú B-LOC\n".encode(encoding), encoding=encoding)) == ["[LOC Perú]"]


@pytest.mark.parametrize(
    "content",
    [
        "Ana PER-B\nPaz PER-I\nBo PER-B\nleft O\n",
        "Ana PER_b\nPaz PER_i\nBo PER_b\nleft O\n",
        "Ana B-NP PER-B\nPaz I-NP PER-I\nBo B-NP PER-B\nleft B-VP O\n",
    ],
)
def test_a_prefix_may_come_last(read, shown, content):
    assert shown(read(content)) == ["[PER Ana Paz] [PER Bo] left"]


def test_a_bare_type_among_tags_with_their_prefix_last_is_refused(read):
    with pytest.raises(AstralError, match="data:4: 'LOC' is not a tag"):
        read("Ana PER-B\nPaz PER-I\nleft O\nLima LOC\n")


def test_a_columns_number_is_not_taken_for_a_name_in_a_header(read, shown):
    corpus = read("Ana 2\nleft 0\n", tag_column="2", labels="O,I-PER,B-PER")
    assert shown(corpus) == ["[PER Ana] left"]


def test_an_unknown_language_is_refused_before_any_text_needs_it(read):
    with pytest.raises(AstralError, match="no tokeniser for the language 'spanglish'"):
        read("Ana B-PER\n", language="spanglish")


@pytest.mark.parametrize("outside", ["OTHER", "Other", "NONE", "0", "o", "OUT"])
@pytest.mark.parametrize("prefix", ["", "B-"])
def test_another_name_for_the_outside_tag_is_recognised(read, shown, outside, prefix):
    rows = [
        ("so", outside),
        ("Ana", f"{prefix}PERSON"),
        ("left", outside),
        ("Lima", f"{prefix}LOC"),
    ]
    corpus = read("".join(f"{word}\t{tag}\n" for word, tag in rows))
    assert (shown(corpus), corpus.warnings) == (["so [PERSON Ana] left [LOC Lima]"], ())
    assert [repr(outside) in note for note in corpus.notes] == [True] * (outside != "o")


def test_other_is_a_type_where_there_is_also_an_o(read, shown):
    assert shown(read("Ana PERSON\nleft O\nIkea OTHER\n")) == ["[PERSON Ana] left [OTHER Ikea]"]


def test_numbers_are_not_taken_for_the_words_unless_they_are_named(read, shown):
    content = "1 B-PER\n2 O\n3 O\n"
    with pytest.raises(AstralError, match="column 1 holds numbers.*--word-column"):
        read(content)
    assert shown(read(content, word_column=1)) == ["[PER 1] 2 3"]


def test_a_layer_of_nested_entities_may_come_before_the_outer_one(read, entities):
    corpus = read("O B-PER Ana\nO B-ORG Radio\nB-LOC I-ORG Peru\nO O in\nO B-LOC Oslo\n")
    assert entities(corpus) == ["PER:Ana", "ORG:Radio Peru", "LOC:Peru", "LOC:Oslo"]


def test_an_unusual_outside_tag_is_asked_for_and_can_be_named(read, shown):
    content = "word,tag\nAna,PER\nse,NADA\nfue,NADA\n"
    with pytest.raises(AstralError, match="if 'NADA' marks the words outside"):
        read(content)
    assert shown(read(content, outside="O")) == ["[PER Ana] [NADA se fue]"]
    assert shown(read(content, outside="NADA")) == ["[PER Ana] se fue"]
    with pytest.raises(AstralError, match="'NADA' is not a tag.*--outside"):
        read("Ana B-PER\nfue NADA\n")
    assert shown(read("Ana B-PER\nfue NADA\n", outside="NADA")) == ["[PER Ana] fue"]


@pytest.mark.parametrize(
    "content",
    [
        "Ana\tB-PER\tO\nBank\tB-ORG\tO\nof\tI-ORG\tO\nPeru\tI-ORG\tB-LOC\n",
        "Ana B-PER O O\nBank O B-ORG O\nof O I-ORG O\nPeru B-LOC I-ORG O\n",
        "word,ner,nested\nAna,B-PER,\nBank,B-ORG,_\nof,I-ORG,\nPeru,I-ORG,B-LOC\n",
    ],
    ids=["outer first", "inner first", "named"],
)
def test_layers_of_tags_are_nested_entities(read, shown, entities, warned, content):
    corpus = read(content)
    assert shown(corpus) == ["[PER Ana] [ORG Bank of Peru]"]
    assert entities(corpus) == ["PER:Ana", "ORG:Bank of Peru", "LOC:Peru"]
    assert warned(corpus, "kept as nested entities") == 1


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ana B-PER B-PER\nBank B-ORG O\nPeru I-ORG B-LOC\n", ["PER:Ana", "LOC:Peru"]),
        ("word gold predicted\nBank B-ORG O\nPeru I-ORG B-LOC\n", ["LOC:Peru"]),
        ("Ana B-PER O\nleft O O\n", []),
    ],
)
def test_gold_then_predicted_tags_are_not_layers(read, entities, content, expected):
    assert entities(read(content)) == expected


def test_the_language_before_each_word_of_wikiann_is_removed(read, shown):
    corpus = read("en:Ana\tB-PER\nen::\tO\n\nzh-yue:Bo\tB-PER\n")
    assert shown(corpus) == ["[PER Ana] :", "[PER Bo]"]
    assert "'en:'" in corpus.notes[0]
    assert shown(read("re:Invent\tB-MISC\nends\tO\n")) == ["[MISC re:Invent] ends"]


def test_label_studios_conll_has_spaces_in_its_types_and_a_document_a_task(read, shown):
    corpus = read("-DOCSTART- -X- O\nAna -X- _ B-First name\nleft -X- _ O\n\nhi -X- _ O\n")
    assert (shown(corpus), len(corpus.documents)) == (["[First name Ana] left", "hi"], 2)


def test_a_second_column_of_tags_is_never_taken_for_the_words(read, shown):
    assert shown(read("O B-PER Ana\nO O left\nO B-LOC Lima\n")) == ["[PER Ana] left [LOC Lima]"]
    with pytest.raises(AstralError, match="no column holds the words"):
        read("O B-PER\nO O\nO B-LOC\n")


@pytest.mark.parametrize(("others", "is_layer"), [(4, True), (0, False)])
def test_an_inner_layer_may_give_a_few_entities_a_second_type(read, entities, others, is_layer):
    rows = "Bank B-ORG O\nPeru I-ORG B-LOC\n\n" + "Lima B-ORG B-LOC\nwon O O\n\n" * 2
    found = entities(read(rows + "Ana B-PER O\nleft O O\n\n" * others))
    assert ("ORG:Lima" in found, "LOC:Lima" in found) == (is_layer, True)


def test_both_layers_of_nested_ewt_are_read(shared_data):
    corpus = read_corpus(shared_data / "ewt_nested/test.conll")
    sentences = [sentence for document in corpus.documents for sentence in document.sentences]
    assert [sum(len(s.spans) for s in sentences), sum(len(s.nested) for s in sentences)] == [
        1541,
        173,
    ]


def test_an_unknown_tag_in_an_inner_layer_is_warned_of(read, warned):
    corpus = read("word tag nested_tag_1\nBank B-ORG O\nLima I-ORG ?\nand ? ?\nCo B-ORG B-PER\n")
    assert warned(corpus, "only the outer layer can hold a ?") == 1
