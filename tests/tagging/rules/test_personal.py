import random
import re
import sys
from re import _constants, _parser

import pytest

from astral_allennlp.tagging.rules.personal import finder, numbers
from astral_allennlp.text.document import split_nested


def marked(text):
    """The text with each outermost match written `[match]TYPE`."""
    for span in reversed(split_nested(finder.find_personal(text))[0]):
        text = f"{text[: span.start]}[{text[span.start : span.end]}]{span.label}{text[span.end :]}"
    return text


IDENTIFIERS = {
    "EMAIL": """
        sarah.connor@example.com | o'neil+x@mail.example.co.uk | josé@correo.example.es | ana@gmail
        | ana [at] example [dot] org | ana at example dot org | ana%40example.org | иван@пример.рф
        | ａｎａ＠ｅｘａｍｐｌｅ．ｏｒｇ | a\u200bna@example.org | ana&#64;example.org""",
    "URL": """
        https://example.org/a?b=1&c=2#d | www.example.org/ | http://example.org/wiki/Lima_(city)
        | linkedin.com/in/ana-silva | t.me/anasilva | https://example.org/Ana%20Silva.pdf
        | postgres://ana:hunter2@db.example.org:5432/x""",
    "HANDLE": "@maryk77 | @ana.silva | u/ana_silva | maryk77",
    "IP": """
        10.2.0.14 | 192.168.100.200:8080 | 2001:db8::8a2e:370:7334 | fe80::1
        | 2001:0db8:85a3:0000:0000:8a2e:0370:7334 | 00:1A:2B:3C:4D:5E | 00-1a-2b-3c-4d-5e""",
    "PHONE": """
        020 7946 0958 | (020) 7946 0958 | 212-555-0147x12 | 212.555.0147 ext. 12 | 13800138000
        | 020\u00a07946\u00a00958 | 212\u2011555\u20110147 | 212–555–0147 | +86 138 0013 8000
        | +44 (0)20 7946 0958 | (+34) 612 345 678 | 01.23.45.67.89 | 030 12-03-45 | 555-0147
        | +7 (495) 123-45-67 | (11) 91234-5678 | ٠١٠١٢٣٤٥٦٧٨ | ९८७६५ ४३२१०
        | ０３－１２３４－５６７８ | 1-800-FLOWERS | 0044 20 7946 0958 | 030/1234567""",
    "CARD": """
        4417-7763-1706-6904 | 4111 1111 1111 1112 | 4111111111111111 | 3782 822463 10005
        | **** **** **** 6904""",
    "ACCOUNT": """
        gb75 rgqn 7565 0889 9579 03 | DE89370400440532013000 | NL91 ABNA 0417 1643 00
        | FR14 2004 1010 0505 0001 3M02 606 | NO93 8601 1117 947
        | 0x52908400098527886E0F7030069857D2E4169EE7""",
    "ID": """
        078-05-1120 | QQ 12 34 56 C | 12345678Z | 12.345.678-Z | RSSMRA85T10A562S | AB12 CDE
        | B-MW 1234 | 1HGCM82633A004352 | NO-2041 | 123e4567-e89b-12d3-a456-426614174000
        | 11010519491231002X | 48213 | 04-TK-KB""",
    "SECRET": "sk_live_4eC39HqLyjWDarjtT1zdp7dc | eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln",
    "ADDRESS": """
        221B Baker Street, London NW1 6XE | 87 Avenida De La Estrella, Apt. 4 | PO Box 4471
        | 1600 N. Elm St., Ste 200, Dover, DE 19901-1234 | 12 rue de la Paix, 75002 Paris
        | Hauptstraße 5, 10115 Berlin | Calle Mayor, 14, 3º B | ul. Długa 53, 00-180 Warszawa
        | Flat 2, 9 Mill Lane\nLeeds\nLS1 4AP | 77 king st w, toronto on m5k 1a1
        | 418 maple avenue apt 3 springfield il 62704 | Via Roma 12, 00184 Roma
        | dept 4410 p.o. box 812 provo ut 84601 | rural route 2 box 14 | cmr 480 box 77
        | 9 alder st bend or 97701 | 3rd floor, 40 Quay Street | lock box 12 provo ut 84601
        | ул. Ленина, д. 5, кв. 12 | 51.50135, -0.14189 | 北京市朝阳区建国路88号3号楼
        | Anna-Berg-Straße 99 | Ehlertstr. 621 | 58, boulevard de Sébastopol
        | 2 Shelly Run\nFairview, SA, 2920 | 東京都港区芝公園4-2-8 | 서울시 강남구 테헤란로 152""",
    "DATE": """
        2021-03-04 | 4/3/21 | 04.03.2021 | 1978-04-13 12:20:39 | 3rd of March 1985 | March 3, 1985
        | 3 de marzo de 1985 | 03-Mar-85 | 1985年3月3日 | ٢٠٢١/٠٣/٠٤""",
}


@pytest.mark.parametrize(
    ("label", "written"),
    [(label, each.strip()) for label, all_ in IDENTIFIERS.items() for each in all_.split("|")],
)
def test_an_identifier_is_found_whole_and_without_what_stands_around_it(label, written):
    for frame in "{}", "It was {}.", "(see {}), then", "<{}>", "“{}”, she said":
        assert marked(frame.format(written)) == frame.format(f"[{written}]{label}")


@pytest.mark.parametrize(
    "expected",
    [
        "card [4417-7763-1706-6904]CARD, iban [gb75 rgqn 7565 0889 9579 03]ACCOUNT that is",
        "my PIN is [4471]SECRET",
        "MRN: [00482913]ID",
        "MRN [00482913]ID, DOB [030485]DATE",
        "ref[212-555-0147]PHONE",
        "我的电话是[+86 138 0013 8000]PHONE。",
        "_[ana@example.org]EMAIL_",
        "邮箱是[john@example.com]EMAIL请联系他",
        "见[https://example.org]URL请联系他",
        "1,[4417776317066904]CARD,[2125550147]PHONE,ok",
        "the card ending in [6904]CARD, exp [04/27]DATE, cvv [123]SECRET",
        "sort code [20-45-77]ACCOUNT, account number [5577 9911]ACCOUNT",
        "my plate is [ABC 123]ID",
        "password: [hunter]SECRET",
        "my password is [sunshine]SECRET.",
        "the password for the router is [Tr0ub4dor&3!]SECRET, I think",
        '{"password": "[correct horse]SECRET", "userName": "[asilva]HANDLE"}',
        "DB_PASSWORD=[s3cr3t]SECRET",
        "密码是[abc!def]SECRET。",
        "Authorization: Basic [YWxhZGRpbjpvcGVu]SECRET",
        "[-----BEGIN RSA PRIVATE KEY-----\nMIIB\nabc\n-----END RSA PRIVATE KEY-----]SECRET ok",
        "my username is [asilva]HANDLE and the account [ana_silva]HANDLE",
        "C:\\Users\\[nancy]HANDLE\\notes",
        "Name: [Okafor, Grace]PER\nNombre: [Ana de la Cruz]PER Edad: 40",
        "ask Dr. [Okafor]PER's nurse",
        "Address: [The Old Mill, Upper Slaughter]ADDRESS\nAge: 40",
        "[12 Mill Lane, Leeds]ADDRESS, [020 7946 0958]PHONE",
        "She lives at [12 Mill Lane]ADDRESS. Please call.",
        "on [12/03/2020]DATE 15 people came",
        "zip [3520]ADDRESS",
        "iban [DE89370400440532013000]ACCOUNT; [078-05-1120]ID",
        "set her password to [sunflower]SECRET and told [k.brown]HANDLE",
        "visit [acme-corp.it]URL",
        "to [building 12 on Maple Avenue]ADDRESS. Visit us",
        "[Ctra. de Burgos, km 9,100 28034 Madrid]ADDRESS",
    ],
)
def test_the_words_around_an_identifier_say_what_it_is(expected):
    assert marked(re.sub(r"\[|\][A-Z]+", "", expected)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We paid $1234567, €1.234.567,89, 1 250 000 EUR and 1,234,567.89 (+3.5%), or 12345 euros.",
        "The account holds $4471, and the card was charged 250.00 on it.",
        "In 1990-2000, and in 2019 15 people, 12000 visitors and 48213 users came at 09:30.",
        "Take 500mg or 1500-2000 mg, 3 times in 24 hours, for 120/80 and 3.14159265.",
        "Regulation 805/2004, the 1990s, the 101st, a 100-year-old, v1.2.3, mp3 and covid19.",
        "My password is wrong, the password was reset, and the PIN is not working.",
        "The card expired in 2019. It is a 3 hour drive, and I live on the 2nd floor.",
        "File name: Report\nThe number of rows is 4471.\nuser: where is my parcel?",
        "Dear Team, it took 500 ms. Then MS Word froze.",
        "On March 5, John had 12.500 cells/mm3 and 1.200 U/ml, under Directive 2001/29 (3).",
        "价格是12345元，共有23456人。",
    ],
)
def test_amounts_counts_and_ordinary_words_stay(text):
    assert marked(text) == text


def test_no_digit_of_a_long_number_is_left_however_it_is_grouped():
    rng = random.Random(0)
    for _ in range(500):
        zero, mark = rng.choice("0٠०０"), rng.choice([" ", "-", "\u00a0", "–", ""])
        groups = [rng.choices(range(1, 10), k=rng.randint(2, 5)) for _ in range(rng.randint(4, 6))]
        number = mark.join("".join(chr(ord(zero) + digit) for digit in each) for each in groups)
        assert f"[{number}]" in marked(f"It was {number}, I think")


def all_patterns():
    found = finder.PersonalFinder()
    yield from (found.addresses.pattern, numbers._ORDINARY, numbers._MADE_UP)
    for each in found.recognisers:
        yield from (each.needs, *each.patterns, *each.unspaced_patterns, *each.number_shapes)
        yield from (announced.pattern for announced in each.announced)


def unbounded_repeats(items, is_last=True):
    """Those after which the match may still fail, and so be tried again from the next character."""
    items = list(items)
    for position, (operation, argument) in enumerate(items):
        after = items[position + 1 :]
        ends = is_last and all("REPEAT" in str(name) and each[0] == 0 for name, each in after)
        if "REPEAT" in str(operation):
            if argument[1] == _constants.MAXREPEAT and not ends:
                yield argument
            yield from unbounded_repeats(argument[2], ends and argument[1] == 1)
        elif operation is _constants.BRANCH:
            for branch in argument[1]:
                yield from unbounded_repeats(branch, ends)
        elif operation is _constants.SUBPATTERN:
            yield from unbounded_repeats(argument[3], ends)
        elif operation in (_constants.ASSERT, _constants.ASSERT_NOT):
            yield from unbounded_repeats(argument[1], False)


def parsed(pattern):
    """By the standard library, which lacks classes such as `\\p{L}`, and repeated group names."""
    return _parser.parse(re.sub(r"\\p\{\w+\}|\\L<\w+>|\?P<value>", "x", pattern), re.VERBOSE)


def test_every_pattern_does_a_bounded_amount_of_work_at_each_character():
    assert list(unbounded_repeats(parsed(r"\w+@"))) and list(unbounded_repeats(parsed(r"(?=a*)")))
    assert [
        each.pattern for each in all_patterns() if [*unbounded_repeats(parsed(each.pattern))]
    ] == []


@pytest.mark.parametrize(
    "piece",
    ["1 ", "A ", "pin ", "password=", "a@b.co ", "1 Elm St, ", "http://a) ", "%20", "id 1,"],
)
def test_the_steps_around_the_patterns_grow_as_the_text_does(piece):
    def steps_and_characters(repeats):
        steps = 0

        def count(*_):
            nonlocal steps
            steps += 1
            return count

        tracer = sys.gettrace()
        sys.settrace(count)
        try:
            spans = finder.find_personal(piece * repeats)
        finally:
            sys.settrace(tracer)
        return steps + sum(span.end - span.start for span in spans)

    finder.find_personal(piece)
    assert steps_and_characters(400) < 4.2 * steps_and_characters(100)


@pytest.mark.parametrize(
    "expected",
    [
        "pwd=[my-dog-rex]SECRET",
        "My password is [no!way]SECRET",
        "Password: I've lost it",
        "username: [an.nguyen]HANDLE",
        'To: [grace hope]PER <[gh@example.org]EMAIL>, "[Young, Will]PER" <[w@example.org]EMAIL>',
    ],
)
def test_a_value_may_begin_with_an_ordinary_word(expected):
    assert marked(re.sub(r"\[|\][A-Z]+", "", expected)) == expected
