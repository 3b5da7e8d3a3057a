from astral_allennlp.index.passages import find_excerpts


def excerpts(record):
    return list(find_excerpts(record.texts[None], record.mentions))


def test_only_the_sentences_with_a_mention_are_kept_and_none_cuts_one(records_of):
    text = "It rained. Dr. [Silva] left [Lima|LOC]. So it goes.\n\nAsk [Acme\n\nLabs|ORG] now."
    found = [(each.text.strip(), len(each.mentions)) for each in excerpts(*records_of(text))]
    assert found == [("Dr. Silva left Lima.", 2), ("Ask Acme\n\nLabs now.", 1)]


def test_a_sentence_without_end_is_shown_in_pieces(records_of):
    found = excerpts(*records_of("and [Ana Silva] met someone " * 1000))
    assert max(len(each.text) for each in found) < 1500
    assert [
        each.text[mention.start - each.start : mention.end - each.start]
        for each in found
        for mention in each.mentions
    ] == ["Ana Silva"] * 1000
