from tests.sources.documents.samples import text_of


def test_subrip_cues_run_on_as_sentences_without_numbers_times_or_tags():
    cues = (
        "\ufeff1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>I met Amara</i>\n\n"
        "2\n00:00:02,100 --> 00:00:03,000\nLindgren\nin Oslo\n\n"
        "3\n00:00:03,100 --> 00:00:04,000\n- Who\n- Her\n\n"
        "4\n00:00:09,000 --> 00:00:10,000\n<font color=red>Later</font>\n"
    )
    expected = "I met Amara Lindgren in Oslo\n\n- Who\n\n- Her\n\nLater"
    assert text_of("a.srt", cues.replace("\n", "\r\n")) == expected


def test_webvtt_gives_its_speakers_and_no_note_style_or_identifier():
    cues = (
        "WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\n"
        "intro\n00:01.000 --> 00:02.000 align:start\n<v Ana Silva>I joined</v>\n\n"
        "NOTE checked by Cy\n\n"
        "00:02.000 --> 00:03.000\n<v Ana Silva>Berg &amp; <00:02.500><c>Holm</c>.\n\n"
        "last\n00:03.000 --> 00:04.000\n<v Bo Li>Why?\n"
    )
    assert text_of("a.vtt", cues) == "Ana Silva: I joined Berg & Holm.\n\nBo Li: Why?"


def test_a_line_of_scrolling_captions_is_given_once():
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\nAna\n\n00:02.000 --> 00:03.000\nAna\nleft\n"
    assert text_of("a.vtt", cues) == "Ana left"
