import json
from pathlib import Path

import pytest

from astral_allennlp import AstralError, load
from tests import ROOT, run_astral

pytestmark = pytest.mark.usefixtures("stand_ins")

ENGLISH = "They said that Amara Lindgren would join the team."
GERMAN = "Gestern fuhr Amara Lindgren mit der Bahn zu ihrem neuen Büro."


def test_a_foreign_record_fails_alone_and_the_error_says_what_to_do():
    Path("in.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in (GERMAN, ENGLISH)))
    with pytest.raises(AstralError, match="another language.*multi.*--language"):
        run_astral(["tag", "in.jsonl", "--model", "en", "-o", "out.jsonl"])
    refused, tagged = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert "another language" in refused["error"] and tagged == load("en")(ENGLISH).to_dict()


def test_an_english_text_may_quote_another_language():
    assert load("en")(f"{ENGLISH} {ENGLISH} Привет, Анна!\n\n{GERMAN}").entities


@pytest.mark.parametrize("language", ["en", "de", "pt-BR"])
def test_nothing_is_refused_once_the_language_is_given(language):
    printed = run_astral(["tag", "--text", GERMAN, "--model", "en", "--language", language]).stdout
    assert json.loads(printed)["entities"]


@pytest.mark.parametrize("language", ["German", "", "e", 7])
def test_a_language_is_given_by_its_code(language):
    with pytest.raises(AstralError, match="a code such as en"):
        load("en", language=language)


def test_an_archive_of_an_earlier_release_refuses_nothing():
    assert load(ROOT / "fixtures/archives/student.tar.gz")(GERMAN).entities


def test_an_exported_model_still_refuses():
    run_astral(["export", "en", "copy.tar.gz"])
    with pytest.raises(AstralError, match="reads only English"):
        load("copy.tar.gz")(GERMAN)


@pytest.mark.parametrize(
    "part",
    [
        "Владимир Петров встретил Анну Иванову.",
        "王伟在北京会见了马云。",
        "Ο Γιώργος μένει στην Αθήνα.",
        "التقى محمد علي بفاطمة.",
        "राहुल शर्मा दिल्ली में रहते हैं।",
        "Her name is Анна.",
        r"Her name is \u0410\u043d\u043d\u0430.",
        "Her name is %D0%90%D0%BD%D0%BD%D0%B0.",
        GERMAN,
    ],
)
def test_redaction_fails_a_record_with_any_part_that_it_cannot_read_and_quotes_none(part):
    hide = load("en", redact=True)
    for record in {"text": f"{ENGLISH} {part} {ENGLISH}"}, {"text": ENGLISH, "meta": {"a": [part]}}:
        with pytest.raises(AstralError, match="^a part of the record.*such as en.$") as raised:
            hide(record)
        assert str(raised.value).isascii() and "Amara" not in str(raised.value)


def test_a_field_that_is_kept_may_be_in_any_script():
    record = {"text": ENGLISH, "shop": "北京"}
    assert load("en", redact=True, keep="shop")(record).fields == {"shop": "北京"}


def test_suggest_leaves_out_foreign_passages_and_refuses_a_foreign_pool():
    def suggest(*texts):
        Path("pool.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
        return run_astral(["suggest", "pool.jsonl", "--model", "en", "-o", "out.jsonl", "--force"])

    assert "1 passage in another language" in suggest(ENGLISH, GERMAN).stderr
    assert "Gestern" not in Path("out.jsonl").read_text()
    with pytest.raises(AstralError, match="Most of the text.*multi.*--language"):
        suggest(GERMAN)
