import pytest

from astral_allennlp.text.spacing import find_attached
from astral_allennlp.text.tokeniser import Tokeniser

ANY = Tokeniser("any", keep_hyphens=True)


@pytest.mark.parametrize(
    "marked",
    [
        "김민수|는 서울|에서 삼성전자|에는",
        "박|씨가 김|모씨와 LG|를 한|·|미 만났다|.|그리고",
        "이 지은 나는",  # one syllable is seldom a name with a particle
        "Ayşe|'nin Ankara|'da 1949|’da Moody|'s",
        "l'|Italie dell’|Eni L'|Oréal O'Brien Мар'яна",
        "Москве Ростов-на-Дону NATO-a BiH|.",
        "أحمد|،|محمد بالقاهرة|؟ و|Google",
        'ב-|Google ב|־|חיפה צה"ל',
        "दिल्ली|। पता|:|12",
        "አበበ|፡|በቀለ|።",
        "在|北|京|的|IBM|，|ก|รุ|ง",
        "see https://x.org/a.b|. ana@x.org|.",
    ],
)
def test_marks_and_endings_come_off_names(marked):
    assert ANY(marked.replace("|", "")).words == marked.replace("|", " ").split()


@pytest.mark.parametrize(
    "marked",
    [
        "他来了。|她走了！|好",
        "東京です。|「はい。」|次",
        "ผมชื่อสมชาย ใจดีครับ |ยินดีที่ได้รู้จัก",
        "ខ្ញុំទៅ។|គាត់មក",
        "أين د. أحمد؟ |هو هنا. |نعم",
        "डॉ. राम आए। |वे गए।",
        "Նա եկավ։ |Նա գնաց: |Այո",
        "Πού είναι ο κ. Μακρής; |Εδώ.",
        "እሱ መጣ። |እሷ ሄደች።",
        "Он живёт в г. Тверь на ул. Мира. |Она нет.",
        "Der 1. FC Köln gewann am 12. Mai. |Gut so.",
        "Vive en Avda. Colón con la Dra. Ruiz. |Bien.",
        "Rođen je 2005. godine u BiH. |Dobro.",
        "그는 왔다. |그녀도 왔다.",
    ],
)
def test_sentences_end_at_each_scripts_own_marks_and_not_at_abbreviations(sentences, marked):
    expected = [part.strip() for part in marked.split("|")]
    assert sentences(marked.replace("|", ""), language="any") == expected


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_multilingual_tokeniser_has_none_of_these_rules(version):
    stored = Tokeniser.from_json(f'{{"version": {version}, "language": "xx"}}')
    words = [sentence.words for sentence in stored("Ankara'da 서울에서 12. Mai").sentences]
    assert words == [("Ankara'da", "서울에서", "12", "."), ("Mai",)]


def spaced(words, offsets):
    pairs = zip(words, find_attached(words, offsets), strict=True)
    return "".join(word if is_attached else f" {word}" for word, is_attached in pairs)


@pytest.mark.parametrize("text", ["นายสมชาย ใจดี", "이 영화는 서울에서", "山田 太郎 (Sony)", "a"])
def test_the_spacing_of_raw_text_is_its_own(text):
    (sentence,) = ANY(text).sentences
    assert spaced(sentence.words, sentence.offsets) == f" {text}"


def test_the_spacing_of_a_list_of_words_is_the_usual_one():
    words = ["Ana", "'s", "(", "2008", "年", "北京", ")", "-", "ok", "."]
    assert spaced(words, []) == " Ana's (2008年北京) - ok."
