import subprocess
import sys

import pytest

from astral_allennlp.tagging.languages.parts import find_foreign, foreign_share, is_foreign
from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser

read = Tokeniser()
ENGLISH = "The board met on Monday, and it asked Ana Silva to write the report."
GERMAN = "Der Vorstand hat sich am Montag getroffen und bat Ana Silva um einen Bericht."
RUSSIAN = "Владимир Петров встретил Анну Иванову."


@pytest.mark.parametrize(
    "text",
    [
        GERMAN,
        RUSSIAN,
        "Angela Merkel besuchte gestern Paris.",
        "Emmanuel Macron a visité Berlin hier soir.",
        "María García vive en Madrid y trabaja para Telefónica.",
        "Jan de Vries woont in Amsterdam en werkt bij Philips.",
        "Ayşe Yılmaz dün akşam İstanbul'a gitti.",
        "Nguyễn Văn An đang sống và làm việc ở Hà Nội.",
        "DER VORSTAND HAT SICH AM MONTAG GETROFFEN UND BAT UM EINEN BERICHT.",
        "Sie sah den Film The Lord of the Rings gestern mit ihrem kleinen Bruder.",
        "Hallo Jens!\nKommst du?\nJa, gleich.\nBis später!\nDanke dir.",
        "王伟在北京会见了马云。",
        "我在Google工作",
        "Купил iPhone",
        "Steve Jobs основал Apple.",
        "Ο Γιώργος Παπαδόπουλος μένει στην Αθήνα.",
        "التقى محمد علي بفاطمة في القاهرة.",
        "राहुल शर्मा दिल्ली में रहते हैं।",
        "สมชายอาศัยอยู่ที่กรุงเทพ",
        "김민수는 서울에 산다.",
    ],
)
def test_text_in_another_language_is_foreign(text):
    assert is_foreign(read(text))
    assert all(find_foreign(read(text)))


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH,
        "",
        "4471 0093",
        "Hola",
        "Jürgen Müller, Düsseldorf",
        "Zlatan Ibrahimović scored twice",
        "BAYERN MUENCHEN 3 BORUSSIA MOENCHENGLADBACH 1",
        "JOSE LUIS GARCIA MARTINEZ",
        "leone mazzi",
        "juan carlos rodriguez lopez",
        "12 rue de la Paix, 75002 Paris",
        "metformin insulin glargine lisinopril",
        "pip install numpy pandas",
        "@juanito #buenos #dias https://example.org/hola/que/tal",
        "Add 5 μg of TNFα to the αβ cells ¯\\_(ツ)_/¯",
    ],
)
def test_english_and_short_or_doubtful_latin_text_are_not_foreign_even_for_redaction(text):
    assert not is_foreign(read(text))
    assert not any(find_foreign(read(text), every_name=True))


def test_each_paragraph_and_each_sentence_in_another_script_is_judged_apart():
    text = f"{ENGLISH} {RUSSIAN} {ENGLISH}\n\n{GERMAN} Er kam.\n\n{ENGLISH}"
    assert find_foreign(read(text)) == [False, True, False, True, True, False]
    assert not is_foreign(read(text))


def test_a_heading_and_a_signature_go_with_the_rest_of_their_text():
    assert all(find_foreign(read(f"Protokoll\n\n{GERMAN}\n\nHans Meier")))
    quoting = f"Minutes\n\n{ENGLISH} {ENGLISH}\n\n{GERMAN}\n\nHans Meier"
    assert find_foreign(read(quoting)) == [False, False, False, True, False]


@pytest.mark.parametrize(
    "part", ["He met Анна Иванова.", "He met 王伟明.", "Ask for 李 at the desk.", GERMAN]
)
def test_one_foreign_name_or_sentence_in_an_english_paragraph_counts_only_for_redaction(part):
    document = read(f"{ENGLISH} {part} {ENGLISH}")
    assert not any(find_foreign(document))
    assert find_foreign(document, every_name=True) == [False, True, False]


def test_a_corpus_is_weighed_by_its_words():
    english, german = (Document.from_words([text.split()]) for text in (ENGLISH, GERMAN))
    assert len(english.words) == len(german.words) == 14
    assert foreign_share([english, english, english, german]) == 0.25
    assert foreign_share([]) == 0


def test_plain_english_and_other_scripts_never_load_the_identifier():
    script = f"""
import sys
from astral_allennlp.tagging.languages.parts import find_foreign
from astral_allennlp.text.document import Document
for text in {[ENGLISH, RUSSIAN, "Ana Silva", "Ana Silva flew to Oslo ."]!a}:
    find_foreign(Document.from_words([text.split()]), every_name=True)
sys.exit("py3langid" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
