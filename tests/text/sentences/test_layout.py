import textwrap

import pytest

LISTS = {
    "names": "Attendees:\nOmar Haddad\nLena Fischer\nTomas Novak",
    "lower case": "omar haddad\nlena fischer\nbank of peru\ntomas novak",
    "capitals": "BANK OF PERU\nUNIVERSITY OF OSLO",
    "between prose": "Please invite\nOmar Haddad\nLena Fischer\nThanks.",
    "single words": "We visited Oslo\nLima\nParis",
    "signature": "Best regards,\nOmar Haddad\nHead of Sales\nNorthgate Ltd.\nOslo\nomar@x.org",
    "address": "Lena Fischer\n12 Harbour St.\nOslo, Norway",
    "job titles": "Omar Haddad, senior engineer at Northgate Robotics\n"
    "Lena Fischer, head of sales at Silverbrook Media.",
    "notes": "Ana will send the contract to Northgate Robotics\nBo will book the hotel in Oslo",
    "places": "Omar from Oslo\nLena from Lima",
    "bullets": "- We met Omar\n* Lena came\n• Tomas left\n1. Bo\n2) Ana",
    "headers": "From: Omar Haddad\nTo: Lena Fischer\nSubject: we met in Oslo\nDate: May",
    "title": "Interview with Omar Haddad\nLena Fischer spoke to him last week about his robots.",
    "Markdown": "# We met Omar\nLena wrote this\n---\n**We met Bo**\nAna wrote that.",
    "reply": "> I will be in Oslo\nLena is not.",
    "CSV": "Omar Haddad,Oslo\nLena Fischer,Lima",
    "Chinese": "张三\n李四\n王五",
    "Russian": "Иван Петров\nАнна Иванова",
}
WRAPPED = [
    "We met Ana\nPaz\nthere",
    "met Ana\nPaz in Lima",
    "A letter from Omar\nHaddad in Oslo",
    "She works at the New York\nTimes.",
    "We spoke to Omar\nHaddad about the new factory that opens in Oslo next year.",
    "The prize went to the University of\nOslo, led by Lena\nFischer and Dr.\nTomas Novak.",
    "Northgate Robotics Chief Executive Omar\nHaddad said so.",
    "the board met yesterday in oslo with omar\nhaddad and agreed on the plan",
    "THE SOFTWARE IS PROVIDED BY NORTHGATE\nROBOTICS WITHOUT ANY WARRANTY.",
    "Omar Haddad, Lena Fischer, Ana Paz, Tomas\nNovak, Bo Chen",
    "> I met the new director of the firm, Omar\n> Haddad, in Oslo.",
    "We met some people from the European Central\nBank and then Lena\nFischer in Oslo.",
    "- Bo Chen met the head of Northgate\n  Robotics in Oslo.",
    "Die Kanzlerin traf gestern in Berlin Omar\nHaddad.",
    "昨天下午我们在会议室里见到了来自北\n京大学的几位教授，并讨论了合作。",
]
PROSE = (
    "After a long delay the board of Northgate Robotics met Omar Haddad and Lena Fischer at the "
    "New York Public Library, where Tomas Novak of the European Central Bank showed them the plan "
    "that Silverbrook Media Group had drawn up for Buenos Aires."
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", LISTS)
def test_each_line_of_a_list_is_a_sentence(sentences, kind, line_end):
    assert sentences(LISTS[kind].replace("\n", line_end)) == LISTS[kind].split("\n")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("text", WRAPPED)
def test_a_name_that_wrapping_cuts_in_two_stays_whole(sentences, text, line_end):
    text = text.replace("\n", line_end)
    assert sentences(text) == [text]


def test_prose_is_one_sentence_at_any_usual_width(sentences):
    for width in range(35, 121):
        text = textwrap.fill(PROSE, width)
        assert sentences(f"{text}\nAna Paz\nOslo") == [text, "Ana Paz", "Oslo"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Al\tOmar Haddad\t\tlena", ["Al", "Omar Haddad", "lena"]),
        ("| Ana Paz | Oslo |\n|Bo|Lima|", ["| Ana Paz", "| Oslo |", "|Bo", "|Lima|"]),
        ("Ana Paz   Oslo\nBo Chen  Lima", ["Ana Paz", "Oslo", "Bo Chen", "Lima"]),
        ("Ana Paz · Bo Chen", ["Ana Paz", "· Bo Chen"]),
        ("约翰•史密斯和安娜·帕斯", ["约翰•史密斯和安娜·帕斯"]),
        ("10.\tAna Paz", ["10.\tAna Paz"]),
        ("He met Omar  Haddad and Bo   Chen", ["He met Omar  Haddad and Bo   Chen"]),
        ("<p>Ana Paz</p><b>Bo</b> left", ["<p>", "Ana Paz", "</p><b>", "Bo</b> left"]),
        ('Ana<BR>Bo</td> <td class="a">Cy', ["Ana", "<BR>", "Bo", '</td> <td class="a">', "Cy"]),
    ],
)
def test_cells_and_html_blocks_are_sentences(sentences, text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize("blank", ["\n\n", "\r\n \r\n", "\u2029"])
@pytest.mark.parametrize("line_breaks", ["auto", "split", "join"])
def test_a_blank_line_always_ends_a_sentence(sentences, blank, line_breaks):
    assert sentences(f"one of{blank}them", line_breaks=line_breaks) == ["one of", "them"]


def test_a_setting_forces_either_reading(sentences):
    for text in [*WRAPPED[:3], LISTS["names"], "Ana Paz\n" * 200 + "Bo"]:
        assert sentences(text, line_breaks="split") == text.split("\n")
        assert sentences(text, line_breaks="join") == [text]


@pytest.mark.parametrize(("lines", "expected"), [(125, 1), (126, 126)])
def test_wrapped_text_too_long_for_a_sentence_is_split_at_its_lines(sentences, lines, expected):
    assert len(sentences("on and\n" * lines)) == expected
