import json
import multiprocessing
import subprocess
import sys
import threading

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
def test_a_list_of_texts_in_one_call_warns_of_pipe(build, texts, caplog):
    build()(texts)
    assert "tagger.pipe(texts)" in caplog.text


def test_pairs_and_tables_given_to_pipe_warn_of_the_right_call(build, caplog):
    list(build().pipe([("Ana left Lima.", "doc-1")]))
    assert "give pipe a record" in caplog.text
    for context in 1, {"id": 1}:
        with pytest.raises(AstralError, match="give pipe a record"):
            list(build().pipe([("Ana left Lima.", context)]))
    build().pipe(pandas.DataFrame({"text": ["Ana left."]}))
    assert "tag_column" in caplog.text


def test_words_and_columns_give_no_warning(build, caplog):
    assert len(build()(["She", "left", "New York", "."]).tags) == 4
    assert len(list(build().pipe(pandas.Series(["Ana left.", "Bo too."])))) == 2
    assert not caplog.messages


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
