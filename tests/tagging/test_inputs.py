import json
import multiprocessing
import subprocess
import sys
import threading
from unicodedata import normalize

import pandas
import pytest

from astral_allennlp import AstralError
from astral_allennlp.sources.json_lines import dump_line


def test_tagging_and_info_import_no_torch():
    program = (
        "import pkgutil, sys, astral_allennlp.tagging as tagging\n"
        "for module in pkgutil.walk_packages(tagging.__path__, 'astral_allennlp.tagging.'):\n"
        "    __import__(module.name)\n"
        "from astral_allennlp.cli.main import build_app\n"
        "build_app()(['info', 'fixtures/archives/astral.tar.gz'], standalone_mode=False)\n"
        "print(sorted({'torch', 'allennlp', 'transformers', 'spacy'} & set(sys.modules)))"
    )
    root = __file__.rsplit("tests", 1)[0]
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=root)
    assert done.stdout.endswith("\n[]\n") and "LOC, MISC, ORG, PER" in done.stdout, done.stderr


@pytest.mark.parametrize(
    "texts", [["Ana left Lima.", "Bo stayed."], ("Hello there",), ["安娜走了，波留下。", "好"]]
)
def test_a_list_of_texts_in_one_call_is_refused_with_advice_that_works(build, texts):
    with pytest.raises(AstralError, match=r"tagger.pipe\(texts\).*'tokens'"):
        build()(texts)
    assert [result.text for result in build().pipe(texts)] == list(texts)
    assert build()({"tokens": list(texts)}).words == tuple(texts)


@pytest.mark.parametrize(
    ("texts", "advice"),
    [
        (pandas.Series(["Ana", "Bo"]), "pipe"),
        (iter(["Ana", "Bo"]), "pipe"),
        ([{"text": "Ana"}], "pipe"),
        ([["Ana left Lima."], ["Bo stayed."]], "pipe"),
        (pandas.DataFrame({"text": ["Ana"]}), "tag_column"),
    ],
)
def test_many_texts_in_any_other_form_are_refused(build, texts, advice):
    with pytest.raises(AstralError, match=advice):
        build()(texts)


def test_pairs_and_tables_given_to_pipe_are_refused_with_the_right_call(build):
    for context in "doc-1", 1, {"id": 1}:
        with pytest.raises(AstralError, match="give pipe a record"):
            list(build().pipe([("Ana left Lima.", context)]))
    with pytest.raises(AstralError, match="tag_column"):
        build().pipe(pandas.DataFrame({"text": ["Ana left."]}))


def test_words_and_columns_are_no_slips(build):
    assert len(build()(["She", "left", "New York", "."]).tags) == 4
    assert len(list(build().pipe(pandas.Series(["Ana left.", "Bo too."])))) == 2


def test_decomposed_accents_give_the_same_entities_with_offsets_into_the_original(build, found):
    text = "É. José Núñez wrote to José Núñez. Café&nbsp;한국 in Oslo."
    decomposed = normalize("NFD", text)
    expected, result = build()(text), build()(decomposed)
    assert result.text == decomposed and result.tags == expected.tags
    assert found(result) == [(normalize("NFD", name), label) for name, label in found(expected)]
    assert len(result.entities) == 3
    assert build()(normalize("NFD", "José Núñez").split()).tags == ("B-PER", "I-PER")


@pytest.mark.parametrize("redact", [False, True])
def test_a_field_that_is_nested_too_deeply_is_refused(build, redact):
    field = []
    for _ in range(5000):
        field = [{"a": field}]
    with pytest.raises(AstralError, match="nested more than 100 deep"):
        list(build(redact=redact).pipe([{"text": "Hi", "field": field}]))


def test_a_tagged_column_survives_parquet(build, tmp_path):
    notes = ["in Oslo", None, float("nan"), ""]
    frame = pandas.DataFrame({"note": notes, "entities": list("abcd")}, index=[9, 9, 3, 1])
    build().tag_column(frame, "note").to_parquet(tmp_path / "out.parquet")
    stored = pandas.read_parquet(tmp_path / "out.parquet")
    assert [[e["text"] for e in row] for row in stored["entities"]] == [["Oslo"], [], [], []]
    assert (list(stored.index), list(stored["input_entities"])) == ([9, 9, 3, 1], list("abcd"))
    with pytest.raises(AstralError, match="Did you mean note"):
        build().tag_column(frame, "notes")


def test_records_with_large_fields_are_read_a_few_at_a_time(build):
    records = iter([{"text": "Hi", "page": "x" * 100_000}] * 50)
    next(build().pipe(records))
    assert len(list(records)) == 49


def test_numbers_that_python_cannot_hold_are_written_as_valid_json():
    line = dump_line(json.loads('{"a": [1e999, -1e999, NaN], "b": "NaN \\" Infinity"}'))
    assert line == '{"a": [1e999, -1e999, null], "b": "NaN \\" Infinity"}\n'


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_forked_while_another_thread_tags_can_tag(build, request):
    tagger, inside = build(), threading.Event()
    predict = tagger.backend.predict

    def slowly(*args, **kwargs):
        inside.set()
        threading.Event().wait(0.3)
        return predict(*args, **kwargs)

    tagger.backend.predict = slowly
    threading.Thread(target=tagger, args=("Oslo",)).start()
    inside.wait()
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=lambda: sys.exit(len(tagger("Oslo").entities)))
    child.start()
    request.addfinalizer(child.kill)
    child.join(30)
    assert child.exitcode == 1


def test_several_columns_of_a_frame_are_tagged_and_two_of_one_name_are_kept(build):
    frame = pandas.DataFrame([["in Oslo", "a", "John Wells", 1]], columns=["a", "a", "b", 7])
    tagged = build().tag_column(frame, ["a", "b"])
    assert list(tagged.columns) == ["a", "a.1", "b", 7, "entities"]
    assert [(e["column"], e["start"]) for e in tagged["entities"][0]] == [("a", 3), ("b", 0)]
    assert list(build(redact=True).tag_column(frame, "b").iloc[0, :4]) == [
        "in [LOC]",
        "a",
        "[PER]",
        1,
    ]
    assert list(build().tag_column(frame[:0], "b").columns) == list(tagged.columns)
