from astral_allennlp.analysis.report.density import density_curve


def test_the_curve_is_the_share_of_whole_stretches_with_at_least_so_many_entity_words(transcript):
    text = transcript("[a b|X] [c|X] " + "w " * 97 + "[d|X] " + "w " * 99 + "[e f g h|X]")
    assert density_curve(text, text.entities) == [1, 1, 0.5, 0.5, 0]


def test_a_short_text_has_no_curve(transcript):
    text = transcript("[a|X] b")
    assert density_curve(text, text.entities) == []
