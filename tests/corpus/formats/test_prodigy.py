TEXT = "Ana left Lima for Oslo"
ANA = {"start": 0, "end": 3, "label": "PER"}
LIMA = {"start": 9, "end": 13, "label": "LOC"}
OSLO = {"start": 18, "end": 22, "label": "PER"}


def answer(view, *spans, answer="accept"):
    return {"text": TEXT, "_input_hash": 7, "_view_id": view, "spans": spans, "answer": answer}


def test_yes_or_no_answers_about_one_text_become_one_partly_known_document(read, entities):
    corpus = read([answer("ner", ANA), answer("ner", OSLO, answer="reject"), answer("ner", LIMA)])
    (document,) = corpus.documents
    assert entities(corpus) == ["PER:Ana", "LOC:Lima"]
    assert document.sentences[0].unknown == {1, 3, 4}


def test_of_complete_annotations_of_one_text_the_last_is_read(read, entities, warned):
    corpus = read([answer("ner_manual", OSLO), answer("ner", LIMA), answer("ner_manual", ANA)])
    assert (entities(corpus), warned(corpus, "the last was read")) == (["PER:Ana", "LOC:Lima"], 1)
    assert not corpus.documents[0].sentences[0].unknown


def test_a_span_that_is_itself_rejected_is_no_entity(read, entities, warned):
    corpus = read([answer("ner_manual", {**ANA, "answer": "accept"}, {**OSLO, "answer": "reject"})])
    assert (entities(corpus), warned(corpus, 'spans with the answer "reject"')) == (["PER:Ana"], 1)


def test_prodigys_hashes_in_another_format_do_not_hide_its_spans(read, entities):
    assert entities(read([{"text": TEXT, "_task_hash": 1, "label": [[0, 3, "PER"]]}])) == [
        "PER:Ana"
    ]


def test_a_pass_for_each_type_is_merged_and_a_new_type_on_a_span_replaces_the_old(read, entities):
    passes = [answer("ner_manual", ANA), answer("ner_manual", LIMA), answer("ner_manual")]
    assert (entities(read(passes)), read(passes).warnings) == (["PER:Ana", "LOC:Lima"], ())
    assert entities(read([*passes, answer("ner_manual", {**LIMA, "label": "ORG"})])) == [
        "PER:Ana",
        "ORG:Lima",
    ]
